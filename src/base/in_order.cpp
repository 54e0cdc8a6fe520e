#include "base/in_order.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/parallel.h"

namespace proflens {

void make_and_take_in_order(unsigned jobs, size_t count, size_t slots,
                            const std::function<void(size_t)>& make,
                            const std::function<void(size_t)>& take) {
  std::mutex mutex;
  std::condition_variable advanced;
  std::vector<bool> is_made(slots);
  size_t taken = 0;
  size_t first_failed = count;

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
      take(due);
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
