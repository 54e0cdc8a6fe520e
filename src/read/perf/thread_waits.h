#pragma once

#include <functional>
#include <span>
#include <vector>

#include "read/perf/switch_log.h"

namespace proflens {

// A stretch of time that a thread spent off the CPU.
struct ThreadWait {
  ThreadChange start;  // its row has the stack that blocked, if that was sampled
  uint64_t nanoseconds = 0;
  bool preempted = false;
  RowId last_sample = no_id<RowId>;
};

struct ThreadWaits {
  std::vector<ThreadWait> waits;
  uint64_t running_nanoseconds = 0;  // the rest of the thread's life
};

// The nanoseconds that a sample stands for; 0 if its event is not a clock.
using SampleDuration = std::function<uint64_t(RowId)>;

// Takes the changes of one thread, in order, and the times of the recording's first and last.
// A wait ends when the thread is switched in. Where that was not recorded, it lasts until the next
// switch, less the time that samples show the thread to have run.
ThreadWaits find_waits(std::span<const ThreadChange> changes, uint64_t first_time,
                       uint64_t last_time, const SampleDuration& duration_of);

}  // namespace proflens
