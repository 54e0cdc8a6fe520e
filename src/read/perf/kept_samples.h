// The sink that keeps samples, beside the one that sums them. A stack is stored once, by
// SampleCounts, and gets its id only at the end; until then a sample points to where that will be.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/hash.h"
#include "model/profile.h"
#include "read/perf/sample_batch.h"

namespace proflens {

// Adds a recording's threads to a profile, as they are asked for.
class ThreadNumbers {
 public:
  ThreadNumbers(const ProcessTracker& tracker, Profile& profile)
      : tracker_(tracker), profile_(profile) {}

  ThreadId of(TaskId task);

 private:
  const ProcessTracker& tracker_;
  Profile& profile_;
  HashMap<TaskId, ThreadId> of_last_task_;
};

class KeptSamples {
 public:
  explicit KeptSamples(unsigned workers) : workers_(workers) {}

  // `recent_row` is the sample's index in its worker's RecentRows.
  void add(unsigned worker, const Sample& sample, TaskId task, uint32_t context, size_t recent_row);
  // Takes what SampleCounts::add returned for those rows.
  void link_stacks(unsigned worker, std::span<const StackId* const> ids_of_recent);
  // Fills the profile's samples and threads. Its rows must have the contexts that add() was given.
  void finish(ThreadNumbers& threads, Profile& profile);

 private:
  struct Kept {
    uint64_t time;
    uint64_t sequence;
    Weight period;
    const StackId* stack;
    uint32_t context;
    TaskId task;
  };
  struct alignas(64) OfWorker {
    std::deque<Kept> samples;
    std::vector<uint32_t> recent_rows;  // of the last samples, which have no stack yet
  };

  std::vector<OfWorker> workers_;
};

}  // namespace proflens
