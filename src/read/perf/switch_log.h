#pragma once

#include <span>
#include <vector>

#include "perf_data/trace/tracepoint.h"
#include "read/perf/sample_batch.h"

namespace proflens {

// Something that happened to a thread.
struct ThreadChange {
  enum class Kind : uint8_t {
    forked,
    switched_in,
    named_as_next,  // by another thread's sched_switch, which may be all that we hear of it
    sampled,
    sampled_at_switch,
    blocked,
    preempted,
    exited,
  };
  RecordOrder moment;
  int32_t pid = -1;
  int32_t tid = -1;
  int32_t cpu = -1;
  Kind kind = Kind::sampled;
  RowId row = no_id<RowId>;  // a sample's
  uint64_t nanoseconds = 0;  // that a sample stands for; 0 if its event is not a clock
  ThreadId thread = no_id<ThreadId>;
};

// An event whose samples are taken as a thread leaves the CPU, and so have the stack that blocked.
bool is_switch_event(const PerfEvent& event);

// Whether the file tells of every time that one of its threads stopped.
bool records_every_switch(const PerfHeader& header);

// A sample of sched_waking or sched_wakeup, which is taken in the thread that does it.
struct Wakeup {
  uint64_t time = 0;
  EventId event{};
  int32_t waker_tid = -1;
  int32_t woken_tid = -1;
  bool in_interrupt = false;  // so that thread only happened to be running
};

// What a recording's records say about when threads ran, in file order.
class SwitchLog {
 public:
  explicit SwitchLog(const PerfHeader& header) : header_(header) {}

  void add_record(const Record& record, const SampleLayout& layout, RecordOrder moment);
  void add_sample(const Record& record, const Sample& sample);
  std::vector<ThreadChange> take() { return std::move(changes_); }
  std::span<const Wakeup> wakeups() const { return wakeups_; }

 private:
  std::optional<int64_t> field_of(const Record& record, const Sample& sample,
                                  std::string_view name);
  void add_wakeup(const Record& record, const Sample& sample);

  const PerfHeader& header_;
  std::map<EventId, std::unique_ptr<Tracepoint>> tracepoints_;
  std::vector<ThreadChange> changes_;
  std::vector<Wakeup> wakeups_;
};

// Notes in each of the profile's intervals which of its samples ended it.
void add_wakers(Profile& profile, std::span<const Wakeup> wakeups);

// A time that a thread spent off the CPU.
struct ThreadWait {
  ThreadChange start;  // its row has the stack that blocked, if that was sampled
  uint64_t nanoseconds = 0;
  bool preempted = false;
  RowId last_sample = no_id<RowId>;
};

struct ThreadWaits {
  std::vector<ThreadWait> waits;
  // The thread's life, in the rest of which it ran.
  uint64_t start = 0;
  uint64_t end = 0;
};

// Takes the changes of one thread, in order, and the times of the recording's first and last.
// A wait ends when the thread is switched in. Where that was not recorded, it lasts until the next
// switch, less the time that samples show the thread to have run.
ThreadWaits find_waits(std::span<const ThreadChange> changes, uint64_t first_time,
                       uint64_t last_time);

}  // namespace proflens
