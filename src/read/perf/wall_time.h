#pragma once

#include "read/format.h"
#include "read/perf/switch_log.h"

namespace proflens {

// What must be read for weigh_by_wall_time: every sample in a row of its own.
ReadOptions read_options_for_wall_time(ReadOptions read_options);

// Replaces the events by one, whose period is elapsed time: each thread's samples stand for the
// time that it ran, and the stacks at which it left the CPU for the time that it waited.
// Then narrows the profile to what the context needs. Throws if no switches were recorded.
void weigh_by_wall_time(Profile& profile, std::vector<ThreadChange> changes,
                        ProcessTracker& tracker, const ReadContext& context);

}  // namespace proflens
