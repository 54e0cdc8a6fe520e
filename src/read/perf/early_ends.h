#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "read/perf/user_frames.h"

namespace proflens {

// Says what share of the stacks could not be unwound to their end, why, and what would help.
void report_early_ends(const UnwindCounts& counts, std::string_view file, Diagnostics& diagnostics);

}  // namespace proflens
