#pragma once

#include <linux/perf_event.h>

#include <vector>

#include "record/kernel/counters.h"

namespace proflens {

// Plays the kernel's part.
class MadeUpRing {
 public:
  MadeUpRing(const PlannedEvent& source, size_t bytes) : source_(source), data_(bytes) {}

  EventRing event_ring() { return {source_, Ring(control, data_)}; }

  // False if it does not fit.
  bool write(RecordType type, uint16_t misc, std::string_view body) {
    std::string bytes;
    append_record(bytes, type, misc, body);
    if (control.data_head + bytes.size() - control.data_tail > data_.size()) return false;
    for (const char byte : bytes) data_[control.data_head++ % data_.size()] = byte;
    return true;
  }
  void write(const KernelRecord& record) {
    write(record.type, record.misc, record.body + origin_bytes(record.origin, record.counter));
  }
  // In the kernel's part of the address space, if its chain says so.
  void write_sample(const RecordOrigin& origin, const std::vector<uint64_t>& chain,
                    size_t stack_bytes = 0, uint64_t counter = 1, uint64_t period = 1) {
    const bool in_kernel = chain.at(0) == PERF_CONTEXT_KERNEL;
    std::string body;
    append_numbers(body, chain.at(1));
    body += origin_bytes(origin, counter);
    if (source_.attribute.has(SampleField::period)) append_numbers(body, period);
    append_numbers(body, uint64_t{chain.size()});
    for (const uint64_t entry : chain) append_numbers(body, entry);
    append_numbers(
        body, uint64_t{stack_bytes == 0 ? PERF_SAMPLE_REGS_ABI_NONE : PERF_SAMPLE_REGS_ABI_64});
    if (stack_bytes > 0) body.append(8 * std::popcount(host_register_mask()), '\0');
    append_numbers(body, uint64_t{stack_bytes});
    if (stack_bytes > 0) append_numbers(body.append(stack_bytes, 's'), uint64_t{stack_bytes});
    write(RecordType::sample, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, body);
  }

  perf_event_mmap_page control{};

 private:
  static std::string origin_bytes(const RecordOrigin& origin, uint64_t counter) {
    std::string bytes;
    append_numbers(bytes, origin.pid, origin.tid, origin.time, counter, origin.cpu, uint32_t{0});
    return bytes;
  }

  PlannedEvent source_;
  std::vector<char> data_;
};

}  // namespace proflens
