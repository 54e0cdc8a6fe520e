#include "exec/pipeline.h"

#include <algorithm>
#include <utility>

#include "exec/heap.h"

namespace proflens {
namespace {

constexpr size_t waiting_per_thread = 4;
constexpr unsigned owner = 0;

}  // namespace

Pipeline::Pipeline(unsigned jobs)
    : slots_(jobs > 1 ? waiting_per_thread * jobs : 1),
      max_helpers_(jobs - 1),
      at_once_timer_(jobs > 1 ? TaskTimer::Tasks::at_once : TaskTimer::Tasks::one_by_one),
      group_(jobs, [this] { help(); }) {
  for (unsigned worker = max_helpers_; worker > owner; --worker) free_workers_.push_back(worker);
}

Pipeline::~Pipeline() {
  const Lock lock(mutex_);
  spawned_.clear();
}

void Pipeline::run(const Stages& stages) {
  Lock lock(mutex_);
  stages_ = &stages;
  started_ = worked_on_ = finished_ = 0;
  has_all_items_ = false;
  try {
    finish_all(lock);
  } catch (...) {
    if (!lock) lock.lock();
    end_run(lock);
    throw;
  }
  end_run(lock);
}

void Pipeline::finish_all(Lock& lock) {
  while (!has_all_items_ || finished_ < started_) {
    Slot& due = slots_[finished_ % slots()];
    if (!due.is_ready) {
      if (!run_any(owner, lock)) task_ended_.wait(lock);
      continue;
    }
    if (due.failure) std::rethrow_exception(due.failure);
    ask_for_help();
    lock.unlock();
    const bool goes_on = stages_->finish(finished_);
    lock.lock();
    if (!goes_on) return;
    due.is_ready = false;
    ++finished_;
  }
}

// The stages' functions are about to go away, so none may be running or begin.
void Pipeline::end_run(Lock& lock) {
  stages_ = nullptr;
  task_ended_.wait(lock, [this] { return stages_running_ == 0; });
  has_all_items_ = true;
  worked_on_ = started_;
  std::ranges::fill(slots_, Slot{});
}

void Pipeline::spawn(Task task) {
  Lock lock(mutex_);
  if (failure_) {
    lock.unlock();
    drain();
  }
  spawned_.push_back(std::move(task));
  ask_for_help();
  const size_t at_work = max_helpers_ - free_workers_.size();
  if (spawned_.size() > waiting_per_thread * std::min<size_t>(helpers_, at_work + 1)) {
    run_spawned(owner, lock);
  }
}

void Pipeline::drain() {
  Lock lock(mutex_);
  while (!spawned_.empty()) run_spawned(owner, lock);
  task_ended_.wait(lock, [this] { return spawned_running_ == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

bool Pipeline::can_start() const {
  return stages_ != nullptr && !has_all_items_ && !is_starting_ && started_ < finished_ + slots();
}

// Starting comes first, since it cannot catch up later. Spawned tasks come next, since they free
// the memory that more items would take.
bool Pipeline::run_any(unsigned worker, Lock& lock) {
  if (can_start()) {
    start_next(lock);
  } else if (!spawned_.empty()) {
    run_spawned(worker, lock);
  } else if (stages_ != nullptr && worked_on_ < started_) {
    work_on_next(lock);
  } else {
    return false;
  }
  return true;
}

void Pipeline::start_next(Lock& lock) {
  const Stages& stages = *stages_;
  const size_t item = started_;
  bool exists = false;
  is_starting_ = true;
  ++stages_running_;
  Slot& slot = slots_[item % slots()];
  slot.failure = run_unlocked(in_order_timer_, lock, [&] { exists = stages.start(item); });
  --stages_running_;
  is_starting_ = false;
  has_all_items_ = !exists;
  if (exists || slot.failure) ++started_;
  if (stages.work) return;
  worked_on_ = started_;
  slot.is_ready = item < started_;
}

void Pipeline::work_on_next(Lock& lock) {
  const Stages& stages = *stages_;
  const size_t item = worked_on_++;
  Slot& slot = slots_[item % slots()];
  if (slot.failure) {
    task_ended_.notify_one();
  } else {
    ask_for_help();
    ++stages_running_;
    slot.failure = run_unlocked(at_once_timer_, lock, [&] { stages.work(item); });
    --stages_running_;
  }
  slot.is_ready = true;
}

void Pipeline::run_spawned(unsigned worker, Lock& lock) {
  Task task = std::move(spawned_.front());
  spawned_.pop_front();
  const uint64_t number = spawned_begun_++;
  ++spawned_running_;
  const std::exception_ptr failure =
      run_unlocked(at_once_timer_, lock, [&] { std::exchange(task, nullptr)(worker); });
  --spawned_running_;
  if (failure && number < failed_task_) {
    failure_ = failure;
    failed_task_ = number;
  }
}

std::exception_ptr Pipeline::run_unlocked(TaskTimer& timer, Lock& lock,
                                          const std::function<void()>& task) {
  std::exception_ptr failure;
  lock.unlock();
  try {
    const TaskTimer::Task timed(timer);
    task();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  task_ended_.notify_one();
  return failure;
}

void Pipeline::ask_for_help() {
  const size_t ready = spawned_.size() + (started_ - worked_on_) + (can_start() ? 1 : 0);
  if (ready > helpers_ && helpers_ < max_helpers_) {
    ++helpers_;
    group_.ask_for_helper();
  }
}

// A helper leaves when nothing is ready, so that other inputs can have its thread.
void Pipeline::help() {
  if (thread_local bool has_tuned_heap = false; !std::exchange(has_tuned_heap, true)) {
    tune_thread_heap();
  }
  Lock lock(mutex_);
  const unsigned worker = free_workers_.back();
  free_workers_.pop_back();
  while (run_any(worker, lock)) {
  }
  free_workers_.push_back(worker);
  --helpers_;
}

}  // namespace proflens
