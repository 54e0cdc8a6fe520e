#pragma once

#include <vector>

#include "views/diff/difference.h"

namespace proflens {

// The runs that were cut short, lost samples or their symbols, or have a total far from their
// stratum's on their side, in order. The first `runs_before` are one side. Each side keeps a run
// that has weight.
std::vector<OddRun> find_odd_runs(const RunList& runs, size_t runs_before,
                                  const DiffOptions& options);

}  // namespace proflens
