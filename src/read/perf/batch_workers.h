#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "exec/executor.h"
#include "exec/timings.h"
#include "read/perf/sample_batch.h"

namespace proflens {

// Spreads batches over the executor's threads. The submitting thread is worker 0: when the queue is
// full it takes a batch itself, so no core idles and no more threads run than were asked for.
class BatchWorkers {
 public:
  using Work = std::function<void(unsigned worker, const SampleBatch& batch)>;

  BatchWorkers(unsigned jobs, Work work);
  ~BatchWorkers();

  void submit(SampleBatch batch);
  // Waits for all batches. Of several failures, rethrows that of the earliest batch.
  void finish();

 private:
  struct Numbered {
    uint64_t number;
    SampleBatch batch;
  };

  void help();
  void run_oldest(unsigned worker, std::unique_lock<std::mutex>& lock);

  Work work_;
  std::mutex mutex_;
  std::deque<Numbered> queue_;
  uint64_t submitted_ = 0;
  unsigned max_helpers_;
  unsigned helpers_ = 0;                // at work, or asked for
  std::vector<unsigned> free_workers_;  // the next one last, so that few of them ever get a state
  std::exception_ptr failure_;
  uint64_t failed_number_ = UINT64_MAX;
  TaskTimer timer_;
  TaskGroup group_;
};

}  // namespace proflens
