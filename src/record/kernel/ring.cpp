#include "record/kernel/ring.h"

#include <linux/perf_event.h>

#include <atomic>

namespace proflens {

void Ring::drain(const std::function<void(const Record&)>& take) {
  const uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  for (uint64_t tail = control_->data_tail; tail < head;) {
    const size_t at = tail & (data_.size() - 1);
    const char* start = &data_[at];
    const RecordHeader header(start, std::endian::native);  // aligned, so never split
    if (!header.fits(std::min(head - tail, data_.size()))) {
      throw Error("the kernel's ring holds a record of an impossible size");
    }
    if (const size_t room = data_.size() - at; header.size > room) {
      start = joined_.assign(start, room).append(data_.data(), header.size - room).data();
    }
    take(header.record_at(start, 0));
    tail += header.size;
    std::atomic_ref(control_->data_tail).store(tail, std::memory_order_release);
  }
}

}  // namespace proflens
