// The verdict of --fail-above. docs/diff.md has the rules and their reasons.
#pragma once

#include "views/diff/change_meter.h"
#include "views/diff/run_table.h"

namespace proflens {

// `result` has its total and odd runs. Marks the measured rows that fail, or whose weight moved.
// `meter` is of the runs that count, and `all_runs` has the odd ones too.
Gate judge_gate(const Difference& result, RunTable& table, ChangeMeter& meter,
                ChangeMeter all_runs);

}  // namespace proflens
