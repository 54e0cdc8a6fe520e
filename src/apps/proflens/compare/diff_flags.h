// What `diff` and `compare` share: how runs are judged, and how the result is told.
#pragma once

#include "cli/command.h"
#include "load/loader.h"
#include "views/diff/diff_report.h"
#include "views/diff/reduce.h"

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
// perf's spellings. They must come before add_diff_flags().
void add_perf_diff_flags(CommandLine& line, DiffRequest& request,
                         std::array<std::vector<double>*, 2> work);
// Above 0. Throws UsageError.
double parse_amount(std::string_view text);

void tell_diff_assumptions(const Difference& difference, const DiffRequest& request,
                           Diagnostics& diagnostics);
int diff_exit_code(const Difference& difference);

}  // namespace proflens
