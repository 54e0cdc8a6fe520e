#pragma once

#include "base/diagnostics.h"
#include "read/perf/user_frames.h"

namespace proflens {

// Notes in the origin how many stacks could not be unwound to their end, and warns of why and of
// what would help.
void report_early_ends(const UnwindCounts& counts, Origin& origin, Diagnostics& diagnostics);

}  // namespace proflens
