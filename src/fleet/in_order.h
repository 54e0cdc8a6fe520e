#pragma once

#include <condition_variable>
#include <mutex>

#include "base/parallel.h"

namespace proflens {

// Calls produce(index) on several threads, and consume(result) for one index after the other.
// At most `jobs` results exist at once.
template <class Produce, class Consume>
void in_order(unsigned jobs, size_t count, const Produce& produce, const Consume& consume) {
  std::mutex mutex;
  std::condition_variable turn_changed;
  size_t turn = 0;
  size_t first_failed = count;
  parallel_for(jobs, count, [&](size_t index) {
    try {
      auto result = produce(index);
      std::unique_lock lock(mutex);
      turn_changed.wait(lock, [&] { return turn == index || first_failed < index; });
      if (turn != index) return;
      consume(result);
      ++turn;
      turn_changed.notify_all();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      first_failed = std::min(first_failed, index);
      turn_changed.notify_all();
      throw;
    }
  });
}

}  // namespace proflens
