#pragma once

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// The Firefox Profiler's processed format. A frame's category is its kind. A wait is a sample that
// weighs its length, and a marker. The profile needs its samples.
void write_firefox(Output& out, const Profile& profile, unsigned jobs);

}  // namespace proflens
