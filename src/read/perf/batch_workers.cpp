#include "read/perf/batch_workers.h"

#include <utility>

#include "exec/heap.h"

namespace proflens {

BatchWorkers::BatchWorkers(unsigned jobs, Work work)
    : work_(std::move(work)),
      max_helpers_(jobs - 1),
      timer_(jobs > 1 ? TaskTimer::Tasks::at_once : TaskTimer::Tasks::one_by_one),
      group_(jobs, [this] { help(); }) {
  for (unsigned worker = max_helpers_; worker > 0; --worker) free_workers_.push_back(worker);
}

BatchWorkers::~BatchWorkers() {
  const std::scoped_lock lock(mutex_);
  queue_.clear();
}

void BatchWorkers::submit(SampleBatch batch) {
  constexpr size_t queued_per_helper = 4;
  std::unique_lock lock(mutex_);
  if (failure_) {
    lock.unlock();
    finish();
  }
  queue_.push_back({submitted_++, std::move(batch)});
  if (queue_.size() > helpers_ && helpers_ < max_helpers_) {
    ++helpers_;
    group_.ask_for_helper();
  }
  const size_t at_work = max_helpers_ - free_workers_.size();
  if (queue_.size() > queued_per_helper * std::min<size_t>(helpers_, at_work + 1))
    run_oldest(0, lock);
}

void BatchWorkers::finish() {
  for (std::unique_lock lock(mutex_); !queue_.empty();) run_oldest(0, lock);
  group_.wait();
  if (failure_) std::rethrow_exception(failure_);
}

// A helper leaves when the queue is empty, so that other inputs can have its thread.
void BatchWorkers::help() {
  if (thread_local bool has_tuned_heap = false; !std::exchange(has_tuned_heap, true))
    tune_thread_heap();
  std::unique_lock lock(mutex_);
  const unsigned worker = free_workers_.back();
  free_workers_.pop_back();
  while (!queue_.empty()) run_oldest(worker, lock);
  free_workers_.push_back(worker);
  --helpers_;
}

void BatchWorkers::run_oldest(unsigned worker, std::unique_lock<std::mutex>& lock) {
  const Numbered item = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  std::exception_ptr failure;
  try {
    const TaskTimer::Task task(timer_);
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
