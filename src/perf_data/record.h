#pragma once

#include <cstdint>
#include <string_view>

#include "base/cursor.h"
#include "model/profile.h"

namespace proflens {

// The formats of tracepoints come first, and what follows them can be far larger.
inline constexpr uint64_t max_tracing_bytes = uint64_t{4} << 20;

// Our own copy of the kernel's and perf's numbers: the host's headers may be older than the file.
// NOLINTNEXTLINE(performance-enum-size): as wide as the field, which may hold any value.
enum class RecordType : uint32_t {
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  throttle = 5,
  fork = 7,
  read = 8,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  namespaces = 16,
  ksymbol = 17,
  bpf_event = 18,
  cgroup = 19,
  text_poke = 20,
  deferred_chain = 22,
  attribute = 64,
  tracing_data = 66,
  build_id = 67,
  finished_round = 68,
  auxtrace = 71,
  event_update = 78,
  feature = 80,
  compressed = 81,
  compressed2 = 83,
};

inline constexpr size_t record_header_bytes = 8;
inline constexpr uint64_t max_record_bytes = UINT16_MAX;

struct Record {
  RecordType type{};
  uint16_t misc = 0;
  std::string_view body;  // after the header
  // Of the body; inside compressed data, of the record that it was compressed into.
  uint64_t file_offset = 0;

  bool misc_bit(int bit) const { return ((misc >> bit) & 1) != 0; }
  CpuMode mode() const {
    return (misc & 7) <= index_of(CpuMode::guest_user) ? CpuMode(misc & 7) : CpuMode::unknown;
  }
};

struct RecordHeader {
  RecordHeader(const char* start, std::endian order)
      : type{load<uint32_t>(start, order)},
        misc(load<uint16_t>(start + 4, order)),
        size(load<uint16_t>(start + 6, order)) {}

  // The record is whole within that many bytes.
  bool fits(size_t bytes) const { return size >= record_header_bytes && size <= bytes; }
  Record record_at(const char* start, uint64_t body_offset) const {
    return {type, misc, {start + record_header_bytes, size - record_header_bytes}, body_offset};
  }

  RecordType type;
  uint16_t misc;
  uint16_t size;  // with the header
};

inline bool is_compressed_record(RecordType type) {
  return type == RecordType::compressed || type == RecordType::compressed2;
}

// As `perf report --stats` prints it; empty for a type that we do not know.
std::string_view record_type_name(RecordType type);

}  // namespace proflens
