#include "base/ordered_output.h"

#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/parallel.h"

namespace proflens {

void write_in_order(Output& out, unsigned jobs, size_t pieces,
                    const std::function<void(size_t, std::string&)>& make) {
  constexpr size_t slots_per_thread = 8;
  constexpr size_t largest_kept_text = size_t{1} << 20;
  struct Slot {
    std::string text;
    bool is_made = false;
  };
  std::vector<Slot> slots(slots_per_thread * jobs);
  std::mutex mutex;
  std::condition_variable advanced;
  size_t written = 0;
  bool has_failed = false;

  // Pieces are handed out in order, so the one that is due never has to wait for a slot.
  const auto make_and_write = [&](size_t piece) {
    std::unique_lock lock(mutex);
    advanced.wait(lock, [&] { return has_failed || piece < written + slots.size(); });
    if (has_failed) return;
    lock.unlock();
    make(piece, slots[piece % slots.size()].text);
    lock.lock();
    slots[piece % slots.size()].is_made = true;
    if (piece != written) return;
    while (!has_failed && slots[written % slots.size()].is_made) {
      Slot& due = slots[written % slots.size()];
      lock.unlock();
      out.write(due.text);
      due.text.clear();
      if (due.text.capacity() > largest_kept_text) due.text.shrink_to_fit();
      lock.lock();
      due.is_made = false;
      ++written;
      advanced.notify_all();
    }
  };
  parallel_for(jobs, pieces, [&](size_t piece) {
    try {
      make_and_write(piece);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      has_failed = true;
      advanced.notify_all();
      throw;
    }
  });
}

}  // namespace proflens
