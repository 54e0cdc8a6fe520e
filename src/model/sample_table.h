// What happened when. Rows hold the sums; these tables tell, for a view that asks, which single
// samples and waits lie behind them. Times are nanoseconds on the samples' clock.
#pragma once

#include <cstdint>
#include <vector>

#include "base/ids.h"
#include "base/string_pool.h"
#include "base/weight.h"

namespace proflens {

enum class RowId : uint32_t {};
enum class ThreadId : uint32_t {};  // unlike a tid, never used for a second thread

struct Thread {
  int32_t pid = -1;
  int32_t tid = -1;
  StringId name{};  // its last one
  // The first and the last moment at which it is known to exist.
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;

  void exists_at(uint64_t time);
};

struct TimedSample {
  uint64_t time = 0;
  Weight weight = 0;  // of the sample type that was the profile's own when it was read
  RowId row{};        // has its stack, event and CPU
  ThreadId thread{};
};

// In order of time, and then of the input.
using SampleTable = std::vector<TimedSample>;

enum class WaitReason : uint8_t {
  none,  // the thread ran
  lock,
  sleep,
  disk,
  network,  // or a pipe
  poll,
  child,
  page_fault,
  preempted,
  unknown,
};

// A part of a thread's life that no sample stands for.
struct Interval {
  enum class Kind : uint8_t {
    blocked,
    preempted,
    unsampled_run,  // all the time on a CPU of a thread that was never sampled there
  };

  uint64_t start = 0;
  uint64_t duration = 0;
  RowId row{};  // has its stack and context; the row's weight does not include the duration
  ThreadId thread{};
  Kind kind = Kind::blocked;
  bool was_woken_by_interrupt = false;
  WaitReason reason = WaitReason::none;  // where the input states one; else the stack tells
  RowId waker = no_id<RowId>;            // the sample at which another thread ended it
};

// Samples of equal times keep their order.
void sort_by_time(SampleTable& samples);

}  // namespace proflens
