#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "model/sample_details.h"
#include "perf_data/attribute.h"

namespace proflens {

// Chain entries from this value up say which address space the next ones are in.
inline constexpr uint64_t first_chain_marker = static_cast<uint64_t>(-4095);
inline constexpr uint64_t user_chain_marker = static_cast<uint64_t>(-512);

// Where an event's records keep their fields of fixed position. -1 is a field that they lack.
struct SampleLayout {
  explicit SampleLayout(const Attribute& attribute);

  // From the start of a sample's body.
  int id = -1;
  int ip = -1;
  int tid = -1;
  int time = -1;
  int address = -1;
  int cpu = -1;
  int period = -1;
  size_t fixed_bytes = 0;
  bool ends_with_chain = false;  // and nothing else follows the fixed fields
  // Back from the end of any other record from the kernel.
  int trailer_id = -1;
  int trailer_cpu = -1;
  int trailer_time = -1;
  int trailer_tid = -1;
  size_t trailer_bytes = 0;
};

// A sample's fields of varying position. Arrays stay in the file's byte order.
struct SampleTail {
  std::string_view chain;  // 8 bytes an entry
  std::string_view raw;
  std::string_view branches;  // 24 bytes an entry: from, to and flags
  uint64_t register_abi = 0;  // 0 for none, 1 for 32 bits, 2 for 64
  std::string_view user_registers;
  std::string_view user_stack;     // the part that the kernel could copy
  bool user_stack_is_cut = false;  // that part fills the copy, so the stack may go on
  uint64_t cgroup = 0;
  std::string_view after_stack;  // from the weight on: see read_memory_access
};

struct BranchEntry {
  static constexpr size_t bytes = 24;

  uint64_t source = 0;
  uint64_t target = 0;
  BranchFlags flags;
};

BranchFlags big_endian_branch_flags(uint64_t word);

// The entry of SampleTail::branches at an index. The newest is first.
inline BranchEntry branch_entry(std::string_view branches, size_t index, std::endian order) {
  const char* entry = branches.data() + (index * BranchEntry::bytes);
  const auto flags = load<uint64_t>(entry + 16, order);
  return {load<uint64_t>(entry, order), load<uint64_t>(entry + 8, order),
          order == std::endian::little ? BranchFlags{static_cast<uint32_t>(flags)}
                                       : big_endian_branch_flags(flags)};
}

// What `perf record --off-cpu` puts in a sample's raw bytes since Linux 6.16, leaving its ordinary
// fields empty or about another thread.
struct OffCpuPayload {
  explicit OffCpuPayload(Cursor raw)
      : pid(static_cast<int32_t>(raw.u32())),
        tid(static_cast<int32_t>(raw.u32())),
        nanoseconds(raw.u64()),
        chain(raw.take_array(raw.u64(), 8)),
        cgroup(raw.u64()) {}

  int32_t pid;
  int32_t tid;
  uint64_t nanoseconds;
  std::string_view chain;
  uint64_t cgroup;
};

// perf writes its sums of short waits after all other samples, at made-up times from this one up.
inline constexpr uint64_t first_made_up_time = UINT64_MAX << 32;

struct CounterValue {
  uint64_t id = 0;
  uint64_t value = 0;
};

// Both start after the fixed fields.
SampleTail read_sample_tail(const Attribute& attribute, Cursor& cursor);
void read_counter_values(const Attribute& attribute, Cursor& cursor,
                         std::vector<CounterValue>* values);

bool has_memory_fields(const Attribute& attribute);
// All but its address, which is a fixed field.
MemoryAccess read_memory_access(const Attribute& attribute, const SampleTail& tail,
                                std::endian order);

}  // namespace proflens
