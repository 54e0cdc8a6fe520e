// The flags of `perf diff`, as other spellings of ours.
#pragma once

#include <array>
#include <vector>

#include "apps/proflens/compare/diff_flags.h"

namespace proflens {

// They must come before add_diff_flags(). `work` is that of the sides before and after.
void add_perf_diff_flags(CommandLine& line, DiffRequest& request,
                         std::array<std::vector<double>*, 2> work);

}  // namespace proflens
