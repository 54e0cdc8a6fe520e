#pragma once

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// Trace events, which Perfetto and Chrome open: a slice for as long as a frame stays on a thread's
// stack, whose category is the frame's kind, and one more below a wait. The profile needs its
// samples.
void write_chrome_trace(Output& out, const Profile& profile, unsigned jobs);

}  // namespace proflens
