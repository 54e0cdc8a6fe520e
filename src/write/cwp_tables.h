#pragma once

#include "io/output.h"
#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// By name and source file, which are the tables' key: a stack counts once in same-named functions
// that are in several modules.
FlatProfile summarize_for_cwp(const Profile& profile, bool with_calls);

// Both put the heaviest rows first, and throw if the flat profile lacks what the table holds.
void write_cwp_inclusive(Output& out, const FlatProfile& flat_profile);
void write_cwp_pairwise(Output& out, const FlatProfile& flat_profile);

}  // namespace proflens
