#pragma once

#include "base/diagnostics.h"
#include "read/perf/kept_samples.h"
#include "read/perf/switch_log.h"

namespace proflens {

// Gives a profile that has its samples the intervals in which its threads waited, each with the
// stack at which the thread left the CPU, and marks the events that show threads running.
// Throws if no switches were recorded.
void add_intervals(Profile& profile, std::vector<ThreadChange> changes, ProcessTracker& tracker,
                   ThreadNumbers& threads, bool with_stacks, Diagnostics& diagnostics);

}  // namespace proflens
