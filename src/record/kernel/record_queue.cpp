#include "record/kernel/record_queue.h"

#include <algorithm>

namespace proflens {

void RecordQueue::add(KernelRecord record) {
  bytes_ += record.memory_bytes();
  pass_.push_back(std::move(record));
}

void RecordQueue::finish_pass(uint64_t started_at) {
  const std::scoped_lock lock(mutex_);
  // In a time namespace our clock may be behind the kernel's. The pass before is a bound too.
  arrived_until_ = std::max(started_at, newest_time_);
  for (KernelRecord& record : pass_) {
    newest_time_ = std::max(newest_time_, record.origin.time);
    arrived_.push_back(std::move(record));
  }
  pass_.clear();
}

void RecordQueue::collect(const std::function<void(const KernelRecord&)>& on_new) {
  std::vector<KernelRecord> arrived;
  {
    const std::scoped_lock lock(mutex_);
    arrived.swap(arrived_);
    complete_until_ = arrived_until_;
  }
  const auto held = std::ssize(ordered_);
  for (KernelRecord& record : arrived) {
    const size_t bytes = record.memory_bytes();
    ordered_.push_back({std::move(record), bytes});
  }
  const auto is_earlier = [](const Entry& one, const Entry& other) {
    return one.record.origin.time < other.record.origin.time;
  };
  std::stable_sort(ordered_.begin() + held, ordered_.end(), is_earlier);
  for (auto entry = ordered_.begin() + held; on_new && entry != ordered_.end(); ++entry)
    on_new(entry->record);
  std::inplace_merge(ordered_.begin(), ordered_.begin() + held, ordered_.end(), is_earlier);
}

KernelRecord* RecordQueue::front() {
  const bool is_ready = !ordered_.empty() && ordered_.front().record.origin.time <= complete_until_;
  return is_ready ? &ordered_.front().record : nullptr;
}

void RecordQueue::pop() {
  bytes_ -= ordered_.front().bytes;
  ordered_.pop_front();
}

}  // namespace proflens
