#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "read/perf/sample_batch.h"

namespace proflens {

// Spreads batches over threads. The submitting thread is worker 0: when the queue is full it takes
// a batch itself, so no core idles and no more threads run than were asked for.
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

  void serve(unsigned worker);
  void run_oldest(unsigned worker, std::unique_lock<std::mutex>& lock);

  unsigned jobs_;
  Work work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Numbered> queue_;
  uint64_t submitted_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
  uint64_t failed_number_ = UINT64_MAX;
  std::vector<std::jthread> threads_;
};

}  // namespace proflens
