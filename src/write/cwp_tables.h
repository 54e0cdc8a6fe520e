#pragma once

#include "io/output.h"
#include "model/flat_profile.h"

namespace proflens {

// Both put the heaviest rows first, and throw if the flat profile lacks what the table holds.
void write_cwp_inclusive(Output& out, const FlatProfile& flat_profile);
void write_cwp_pairwise(Output& out, const FlatProfile& flat_profile);

}  // namespace proflens
