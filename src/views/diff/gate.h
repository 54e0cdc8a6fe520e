// The gate's verdict. docs/diff.md and docs/methods.md have the rules.
#pragma once

#include "views/diff/change_meter.h"
#include "views/diff/run_table.h"

namespace proflens {

// `result` has its total and odd runs. Marks the measured rows that fail, or whose weight moved.
// `meter` is of the runs that count, and `all_runs` has the odd ones too.
Gate judge_gate(const Difference& result, RunTable& table, ChangeMeter& meter,
                ChangeMeter all_runs);

// Whether each row has a bound of its own: on its share, or on its own growth.
inline bool gates_rows(const DiffOptions& options) {
  return options.fail_row_above || (options.normalize && options.fail_above);
}
// Adds those bounds to the verdict of judge_gate(), once the rows are in order and renames known.
void judge_rows(Difference& result);
// Takes back a verdict that would be another if the runs were not divided by their lengths, where
// no label says that they should be.
void judge_lengths(Difference& result);

}  // namespace proflens
