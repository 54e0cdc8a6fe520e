// Takes records from the thread that empties the rings to the one that unwinds, and puts them in
// order of time. Rings are not ordered among themselves:
//
//   pass that starts at 10    CPU 0: sample@9 sample@11     CPU 1: mmap@7
//
// What happened before a pass began is in that pass, so all but sample@11 can go on at once.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "record/kernel/kernel_record.h"

namespace proflens {

class RecordQueue {
 public:
  explicit RecordQueue(size_t budget_bytes) : budget_(budget_bytes) {}

  // For the reading thread. As the queue fills, first stacks are cut short, and then samples and
  // switches are dropped. Maps, names and forks always have room.
  bool has_room_for(EventRole role) const { return role == EventRole::changes || bytes_ < budget_; }
  size_t max_stack_bytes() const { return bytes_ < budget_ / 4 * 3 ? SIZE_MAX : 2048; }
  void add(KernelRecord record);
  void finish_pass(uint64_t started_at);

  // For the other thread.
  void collect(const std::function<void(const KernelRecord&)>& on_new = nullptr);
  // The oldest collected record, if none can come before it.
  KernelRecord* front();
  void pop();
  bool is_half_full() const { return bytes_ >= budget_ / 2; }

 private:
  const size_t budget_;
  std::atomic<size_t> bytes_ = 0;
  std::vector<KernelRecord> pass_;
  uint64_t newest_time_ = 0;

  std::mutex mutex_;
  std::vector<KernelRecord> arrived_;
  uint64_t arrived_until_ = 0;

  struct Entry {
    KernelRecord record;
    size_t bytes;  // as it came
  };
  std::deque<Entry> ordered_;
  uint64_t complete_until_ = 0;
};

}  // namespace proflens
