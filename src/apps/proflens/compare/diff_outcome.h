// What `diff` and `compare` tell beside their report.
#pragma once

#include "apps/proflens/compare/diff_flags.h"

namespace proflens {

void tell_diff_assumptions(const Difference& difference, const DiffRequest& request,
                           Diagnostics& diagnostics);
int diff_exit_code(const Difference& difference);

}  // namespace proflens
