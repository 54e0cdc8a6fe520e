#include "exec/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "exec/executor.h"
#include "exec/timings.h"

namespace proflens {
namespace {

struct Cancelled {};  // no std::exception, so that nothing takes it for a fault of an input

// A task that is running, inside those that its loop was started from.
struct RunningTask {
  const RunningTask* outer;
  const std::atomic<size_t>& failed_index;  // of its loop
  size_t index;
};

thread_local const RunningTask* running_task = nullptr;

}  // namespace

void stop_if_cancelled() {
  for (const RunningTask* task = running_task; task != nullptr; task = task->outer) {
    if (task->failed_index < task->index) throw Cancelled();
  }
}

void parallel_for(unsigned jobs, size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::atomic<size_t> failed_index = count;
  TaskTimer timer(jobs > 1 ? TaskTimer::Tasks::at_once : TaskTimer::Tasks::one_by_one);
  const auto work = [&, outer = running_task] {
    for (size_t index = next++; index < count; index = next++) {
      const RunningTask task{outer, failed_index, index};
      const RunningTask* const interrupted = std::exchange(running_task, &task);
      try {
        const TaskTimer::Task timed(timer);
        body(index);
        stop_if_cancelled();  // not before it, since later tasks may be waiting for this one
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
      running_task = interrupted;
    }
  };
  TaskGroup helpers(jobs, work);
  for (size_t asked = 1; asked < std::min<size_t>(jobs, count); ++asked) helpers.ask_for_helper();
  work();
  helpers.wait();
  if (failure) std::rethrow_exception(failure);
}

unsigned threads_for(size_t work, size_t least, unsigned jobs) {
  return static_cast<unsigned>(std::clamp<size_t>(work / least, 1, std::max(jobs, 1U)));
}

void parallel_ranges(unsigned parts, size_t count,
                     const std::function<void(size_t, size_t, size_t)>& body) {
  parallel_for(parts, parts,
               [&](size_t part) { body(part, count * part / parts, count * (part + 1) / parts); });
}

void make_and_take_in_order(unsigned jobs, size_t count, size_t slots,
                            const std::function<void(size_t)>& make,
                            const std::function<void(size_t)>& take) {
  std::mutex mutex;
  std::condition_variable advanced;
  std::vector<bool> is_made(slots);
  size_t taken = 0;
  size_t first_failed = count;
  TaskTimer taking(TaskTimer::Tasks::one_by_one);

  // Indexes are handed out in order, so the one that is due never has to wait for a slot.
  const auto make_and_take = [&](size_t index) {
    std::unique_lock lock(mutex);
    advanced.wait(lock, [&] { return first_failed < index || index < taken + slots; });
    if (first_failed < index) return;
    lock.unlock();
    make(index);
    lock.lock();
    is_made[index % slots] = true;
    if (index != taken) return;
    for (size_t due = index; is_made[due % slots]; due = ++taken) {
      lock.unlock();
      {
        const TaskTimer::Task task(taking);
        take(due);
      }
      lock.lock();
      is_made[due % slots] = false;
      advanced.notify_all();
    }
  };
  parallel_for(jobs, count, [&](size_t index) {
    try {
      make_and_take(index);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      first_failed = std::min(first_failed, index);
      advanced.notify_all();
      throw;
    }
  });
}

}  // namespace proflens
