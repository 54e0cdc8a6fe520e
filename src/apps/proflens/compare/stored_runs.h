// A store's profiles are unlike the runs of one program. They are of several services, some of
// which were profiled more often than others, and a longer one is no slower.
#pragma once

#include <array>

#include "apps/proflens/compare/diff_inputs.h"

namespace proflens {

// Settles the strata of the runs, leaves out those that only one side has, and divides each run by
// its length. Does nothing without a store.
void prepare_stored_runs(std::array<DiffSide, 2>& sides, std::array<LoadedSide, 2>& loaded,
                         DiffOptions& options, Diagnostics& diagnostics);

}  // namespace proflens
