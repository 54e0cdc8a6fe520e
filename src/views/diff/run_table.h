#pragma once

#include <vector>

#include "views/diff/change_meter.h"

namespace proflens {

// A row's weights in one run, and the samples behind them where those were counted.
struct RunCell {
  Weight self = 0;
  Weight inclusive = 0;
  Weight self_samples = 0;
  Weight inclusive_samples = 0;

  Weight of(WeightKind kind) const { return kind == WeightKind::self ? self : inclusive; }
};

// The runs' entries, joined by their keys.
struct RunTable {
  std::vector<DiffRow> rows;                // named, and otherwise empty
  std::vector<std::vector<RunCell>> cells;  // by run, then by row
  size_t matched_by_name = 0;               // rows that have a file in some runs only
};

RunTable join_runs(const RunList& runs, DiffKey by);

// Gives the meter one row's weights in all runs.
void read_row(const RunTable& table, size_t row, WeightKind kind, ChangeMeter& meter);

}  // namespace proflens
