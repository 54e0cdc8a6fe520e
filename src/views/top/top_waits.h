// What `top --wall` adds to pprof's view.
#pragma once

#include "query/frame_weights.h"
#include "views/top/top.h"

namespace proflens {

// Also sets the view's idle total and threads.
StackWeights weigh_idle_stacks(const Profile& profile, const Waits& waits, TopView& view);

// Sets each row's waits. The entries are positions in view.rows.
void add_wait_columns(const FrameView& frames, const Waits& waits, const EntryOfFrame& row_of_frame,
                      TopView& view);

}  // namespace proflens
