#include "read/perf/thread_waits.h"

#include <optional>

namespace proflens {
namespace {

class WaitFinder {
 public:
  explicit WaitFinder(const SampleDuration& duration_of) : duration_of_(duration_of) {}

  void add(const ThreadChange& change) {
    using enum ThreadChange::Kind;
    const uint64_t time = change.moment.time;
    switch (change.kind) {
      case sampled:
        last_sample_ = change.row;
        ran_meanwhile_ += duration_of_(change.row);
        if (duration_of_(change.row) == 0) end_wait(time);
        break;
      case sampled_at_switch: begin_wait(change); break;
      case blocked:
      case preempted:
        // The record follows the sample of the same switch.
        if (!open_ || has_record_ || ran_meanwhile_ > 0) begin_wait(change);
        open_->preempted = change.kind == preempted;
        has_record_ = true;
        break;
      case exited: has_exited_ = true; [[fallthrough]];
      default: end_wait(time);
    }
  }

  // Returns when the thread was last known to exist.
  uint64_t finish(uint64_t last_change, uint64_t last_time) {
    const bool still_waits = open_ && !has_exited_ && ran_meanwhile_ == 0;
    const uint64_t end = still_waits ? last_time : last_change;
    end_wait(end);
    return end;
  }

  std::vector<ThreadWait> take_waits() { return std::move(waits_); }

 private:
  void begin_wait(const ThreadChange& change) {
    end_wait(change.moment.time);
    open_ = {.start = change, .last_sample = last_sample_};
    has_record_ = false;
    ran_meanwhile_ = 0;
  }

  void end_wait(uint64_t time) {
    if (open_ && time - open_->start.moment.time > ran_meanwhile_) {
      open_->nanoseconds = time - open_->start.moment.time - ran_meanwhile_;
      waits_.push_back(*open_);
    }
    open_.reset();
  }

  const SampleDuration& duration_of_;
  std::vector<ThreadWait> waits_;
  std::optional<ThreadWait> open_;
  bool has_record_ = false;
  uint64_t ran_meanwhile_ = 0;
  RowId last_sample_ = no_id<RowId>;
  bool has_exited_ = false;
};

}  // namespace

ThreadWaits find_waits(std::span<const ThreadChange> changes, uint64_t first_time,
                       uint64_t last_time, const SampleDuration& duration_of) {
  WaitFinder finder(duration_of);
  ThreadChange first = changes.front();
  if (first.kind == ThreadChange::Kind::switched_in) {  // so it slept as the recording began
    first.moment.time = first_time;
    first.kind = ThreadChange::Kind::blocked;
    finder.add(first);
  }
  for (const ThreadChange& change : changes) finder.add(change);
  const uint64_t end = finder.finish(changes.back().moment.time, last_time);

  ThreadWaits found{finder.take_waits(), end - first.moment.time};
  for (const ThreadWait& wait : found.waits) found.running_nanoseconds -= wait.nanoseconds;
  return found;
}

}  // namespace proflens
