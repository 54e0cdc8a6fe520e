#pragma once

#include <vector>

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
  Moment moment;
  int32_t pid = -1;
  int32_t tid = -1;
  int32_t cpu = -1;
  Kind kind = Kind::sampled;
  RowId row = no_id<RowId>;  // a sample's
};

// An event whose samples are taken as a thread leaves the CPU, and so have the stack that blocked.
bool is_switch_event(const PerfEvent& event);

// What a recording's records say about when threads ran, in file order.
class SwitchLog {
 public:
  explicit SwitchLog(const PerfHeader& header) : header_(header) {}

  void add_record(const Record& record, const SampleLayout& layout, Moment moment);
  void add_sample(const Record& record, const Sample& sample);
  std::vector<ThreadChange> take() { return std::move(changes_); }

 private:
  size_t offset_of(std::string_view field, size_t usual) const;

  const PerfHeader& header_;
  std::optional<std::pair<size_t, size_t>> tid_offsets_;  // sched_switch's previous and next thread
  std::vector<ThreadChange> changes_;
};

}  // namespace proflens
