#pragma once

#include <vector>

#include "analyze/diff/difference.h"

namespace proflens {

// A row's weights in one run, and the samples behind them where those were counted.
struct RunCell {
  Weight self = 0;
  Weight inclusive = 0;
  Weight self_samples = 0;
  Weight inclusive_samples = 0;
};

// The runs' entries, joined by their keys.
struct RunTable {
  std::vector<DiffRow> rows;                // named, and otherwise empty
  std::vector<std::vector<RunCell>> cells;  // by run, then by row
  size_t matched_by_name = 0;               // rows that have a file in some runs only
};

RunTable join_runs(const std::vector<const ProfiledRun*>& runs, DiffKey by);

}  // namespace proflens
