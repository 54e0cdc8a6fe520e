#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perf_data/file_identity.h"
#include "perf_data/write/record_encoder.h"
#include "unwind/machine_state.h"

namespace proflens {

// The clock of all records, in nanoseconds.
uint64_t monotonic_now();
inline constexpr uint64_t millisecond = 1'000'000;

// Null where stacks cannot be unwound, and the kernel's walk is all that there is.
const Arch* host_arch();
// The registers that unwinding may need, by perf's numbers.
uint64_t host_register_mask();

// Each has rings of its own, so that a flood of samples cannot push the others out.
enum class EventRole : uint8_t { samples, switches, changes };

// What the kernel is asked for.
struct PlannedEvent {
  EventRole role = EventRole::samples;
  size_t event = 0;  // which of the file's events gets its samples
  Attribute attribute;
  size_t ring_bytes = 0;  // on each CPU

  // Its first record wakes the reader.
  bool is_urgent() const { return attribute.wakeup == 1; }
};

// A thread, as a sample found it.
struct SampledState {
  uint64_t ip = 0;
  uint64_t period = 1;
  std::vector<uint64_t> kernel_chain;
  std::vector<uint64_t> frame_pointer_walk;  // the kernel's, of the user's stack
  std::optional<Registers> registers;
  std::string stack;
  bool fills_copy = false;
};

// A record out of a ring, or one that is made up in its likeness.
struct KernelRecord {
  RecordType type{};
  uint16_t misc = 0;
  EventRole role = EventRole::changes;
  size_t event = 0;
  uint64_t counter = 0;
  RecordOrigin origin;
  std::string body;                     // without its trailer; a sample has none
  std::unique_ptr<SampledState> state;  // a sample's

  Record as_record() const { return {type, misc, body}; }
  Cursor cursor() const { return {body, std::endian::native, "the kernel's records"}; }
  bool is_switch() const {
    return type == RecordType::context_switch || type == RecordType::context_switch_cpu_wide;
  }
  size_t memory_bytes() const {
    return sizeof *this + body.size() + (state ? sizeof *state + state->stack.size() : 0);
  }
};

// Bits of `misc`.
inline constexpr uint16_t misc_switch_out = 1 << 13;
inline constexpr uint16_t misc_preempted = 1 << 14;
inline constexpr uint16_t misc_exec = 1 << 13;
inline constexpr uint16_t misc_build_id = 1 << 14;

// Takes no more than `max_stack_bytes` of a sample's stack.
KernelRecord decode_kernel_record(const Record& record, const PlannedEvent& source,
                                  size_t max_stack_bytes);

struct MadeUpMap {
  int32_t pid = -1;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  FileIdentity identity;
  bool is_shared = false;
  std::string path;
  CpuMode mode = CpuMode::user;
};

KernelRecord made_up_map(const MadeUpMap& map);
KernelRecord made_up_name(int32_t pid, int32_t tid, std::string_view name);
KernelRecord made_up_loss(const PlannedEvent& source, uint64_t count, uint64_t time);
inline uint64_t lost_count_in(const KernelRecord& loss) { return load<uint64_t>(&loss.body.at(8)); }
// In place of an MMAP2 record's device and inode.
void put_build_id(KernelRecord& map, std::string_view build_id);

}  // namespace proflens
