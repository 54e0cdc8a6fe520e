// The flags that `diff` and `compare` share: how runs are judged, and how the result is shown.
#pragma once

#include "cli/command.h"
#include "load/loader.h"
#include "views/diff/reduce.h"
#include "views/diff/text/diff_report.h"

namespace proflens {

struct DiffRequest {
  std::optional<DiffKey> by;
  std::string groups;
  bool charges_callers = false;
  DiffOptions options;
  DiffStyle style;
  RunReduction reduction;
  LoadOptions load;
};

// Once parsed, `options` and `reduction` are complete.
void add_diff_flags(CommandLine& line, DiffRequest& request);
// Above 0. Throws UsageError.
double parse_amount(std::string_view text);

}  // namespace proflens
