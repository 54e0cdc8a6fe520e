#pragma once

#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

// What must be read for weigh_by_wall_time: every sample and interval, whatever is to be shown.
ReadOptions read_options_for_wall_time(ReadOptions wanted);

// Replaces the events by one, whose period is elapsed time: each thread's samples stand for the
// time that it ran, and its intervals for the rest. Then narrows the profile to what is wanted.
void weigh_by_wall_time(Profile& profile, const ReadOptions& wanted);

}  // namespace proflens
