#pragma once

#include "io/output.h"
#include "model/flat_profile.h"

namespace proflens {

// For KCachegrind and callgrind_annotate. Samples do not count calls, so each call reads as one.
void write_callgrind(Output& out, const FlatProfile& flat_profile);

}  // namespace proflens
