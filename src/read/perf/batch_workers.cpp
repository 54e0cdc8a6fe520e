#include "read/perf/batch_workers.h"

#include <system_error>

#include "exec/heap.h"

namespace proflens {

BatchWorkers::BatchWorkers(unsigned jobs, Work work) : jobs_(jobs), work_(std::move(work)) {}

BatchWorkers::~BatchWorkers() {
  const std::scoped_lock lock(mutex_);
  queue_.clear();
  closed_ = true;
  changed_.notify_all();
}

void BatchWorkers::submit(SampleBatch batch) {
  constexpr size_t queued_per_thread = 4;
  std::unique_lock lock(mutex_);
  if (failure_) {
    lock.unlock();
    finish();
  }
  queue_.push_back({submitted_++, std::move(batch)});
  // Threads start as work backs up, so a small file or a light view starts few.
  if (queue_.size() > threads_.size() && threads_.size() + 1 < jobs_) {
    try {
      threads_.emplace_back([this, worker = static_cast<unsigned>(threads_.size() + 1)] {
        tune_thread_heap();
        serve(worker);
      });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
  }
  changed_.notify_one();
  if (queue_.size() > queued_per_thread * threads_.size()) run_oldest(0, lock);
}

void BatchWorkers::finish() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }
  serve(0);
  threads_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

void BatchWorkers::serve(unsigned worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
    if (queue_.empty()) return;
    run_oldest(worker, lock);
  }
}

void BatchWorkers::run_oldest(unsigned worker, std::unique_lock<std::mutex>& lock) {
  const Numbered item = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  std::exception_ptr failure;
  try {
    work_(worker, item.batch);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure && item.number < failed_number_) {
    failure_ = failure;
    failed_number_ = item.number;
  }
}

}  // namespace proflens
