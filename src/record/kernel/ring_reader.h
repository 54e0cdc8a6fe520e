// Empties the rings, on a thread that does nothing slow, so that no sample is lost while the other
// thread opens a binary or waits for the disk.
#pragma once

#include <atomic>
#include <exception>
#include <thread>

#include "record/kernel/counters.h"
#include "record/kernel/record_queue.h"
#include "record/kernel/wait_catcher.h"

namespace proflens {

// Moves records from the rings to the queue.
class RingPasses {
 public:
  // `waits` may be null.
  RingPasses(std::span<EventRing> rings, RecordQueue& queue, WaitCatcher* waits,
             bool may_count_twice);

  struct Found {
    bool any = false;
    bool urgent = false;
    bool pressing = false;  // the other thread should not put these off
  };
  Found pass(uint64_t now);
  // Also reports the losses that no record has told of.
  void last_pass(uint64_t now);

 private:
  void drain(size_t ring, Found& found);
  bool is_second_copy(size_t ring, const KernelRecord& record);

  std::span<EventRing> rings_;
  RecordQueue& queue_;
  WaitCatcher* waits_;
  bool may_count_twice_;
  std::vector<uint64_t> reported_losses_;                          // for each ring
  HashMap<int32_t, HashMap<size_t, uint64_t>> counter_of_thread_;  // in each ring
  uint64_t newest_time_ = 0;
};

class RingReader {
 public:
  RingReader(std::span<EventRing> rings, RecordQueue& queue, WaitCatcher* waits,
             bool may_count_twice);
  ~RingReader();

  // Readable when the queue has something new; read by acknowledge(), which throws the thread's
  // Error.
  int news_descriptor() const { return news_.descriptor(); }
  void acknowledge();
  // Passes, and news of them, come every few milliseconds.
  void hurry(bool is_wanted);
  void restate_waits();
  // All that the counters followed have ended.
  bool targets_have_ended() const { return targets_have_ended_; }
  // Leaves everything in the queue, ready to be taken.
  void finish();

 private:
  void read_until_stopped();
  void wait_for_rings(bool is_busy);
  void stop();

  std::span<EventRing> rings_;
  WaitCatcher* waits_;
  RingPasses passes_;
  std::vector<size_t> polled_counter_;  // of each ring: the first whose threads have not all ended
  File news_;
  File orders_;
  std::atomic<bool> is_hurried_ = false;
  std::atomic<bool> must_restate_ = false;
  std::atomic<bool> must_stop_ = false;
  std::atomic<bool> targets_have_ended_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace proflens
