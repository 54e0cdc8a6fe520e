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

// The runs' entries, joined by their keys. Of many runs, each may have few of the rows, so only the
// cells that a run has are kept, each linked to the same row's cell in an earlier run.
struct RunTable {
  static constexpr uint32_t no_cell = UINT32_MAX;
  struct LinkedCell {
    RunCell cell;
    uint32_t run = 0;
    uint32_t earlier = no_cell;
  };

  // Calls `visit(run, cell)` for every run, last first. A cell that a run lacks is zero.
  template <class Visit>
  void for_each_run(size_t row, const Visit& visit) const {
    uint32_t at = last_cell[row];
    for (size_t run = run_count; run-- > 0;) {
      if (at != no_cell && cells[at].run == run) {
        visit(run, cells[at].cell);
        at = cells[at].earlier;
      } else {
        visit(run, RunCell{});
      }
    }
  }

  std::vector<DiffRow> rows;  // named, and otherwise empty
  size_t run_count = 0;
  std::vector<LinkedCell> cells;
  std::vector<uint32_t> last_cell;  // of each row
  size_t matched_by_name = 0;       // rows that have a file in some runs only
};

RunTable join_runs(const RunList& runs, DiffKey by);

// Gives the meter one row's weights in all runs.
void read_row(const RunTable& table, size_t row, WeightKind kind, ChangeMeter& meter);

}  // namespace proflens
