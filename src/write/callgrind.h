#pragma once

#include "base/output.h"
#include "model/summary.h"

namespace proflens {

// For KCachegrind and callgrind_annotate. Samples do not count calls, so each call reads as one.
void write_callgrind(Output& out, const Summary& summary);

}  // namespace proflens
