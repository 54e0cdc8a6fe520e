#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/cursor.h"

namespace proflens {

// The bits of sample_type.
enum class SampleField : uint8_t {
  ip,
  tid,
  time,
  address,
  read,
  chain,
  id,
  cpu,
  period,
  stream_id,
  raw,
  branch_stack,
  user_registers,
  user_stack,
  weight,
  data_source,
  identifier,
  transaction,
  interrupt_registers,
  physical_address,
  aux,
  cgroup,
  data_page_size,
  code_page_size,
  weight_struct
};

// Positions in the attribute's bit-field.
enum class AttributeFlag : uint8_t {
  disabled = 0,
  inherit = 1,
  exclude_user = 4,
  exclude_kernel = 5,
  exclude_hypervisor = 6,
  mmap = 8,
  comm = 9,
  frequency = 10,
  enable_on_exec = 12,
  task = 13,
  watermark = 14,
  precise_low = 15,
  precise_high = 16,
  sample_id_all = 18,
  exclude_host = 19,
  exclude_guest = 20,
  exclude_kernel_chain = 21,
  mmap2 = 23,
  comm_exec = 24,
  use_clock_id = 25,
  context_switch = 26,
  build_id = 34,
  defer_chain = 38,
};

// The bits of branch_sample_type that change a sample's layout or meaning.
enum class BranchFlag : uint8_t { any = 3, call_stack = 11, hardware_index = 17, counters = 19 };

// The top of `signal_data`, a field that means nothing in a file, marks those of `proflens record`.
inline constexpr uint64_t own_recording_mark = uint64_t{0x706c} << 48;
// There, these bits of a sample's `misc`, which the kernel leaves clear, say how its chain ended.
inline constexpr int stack_end_shift = 8;
inline constexpr uint16_t stack_end_mask = 7;

// perf_event_attr in our byte order. Fields that an older writer lacks are 0.
struct Attribute {
  uint32_t type = 0;
  uint32_t size = 0;
  uint64_t config = 0;
  uint64_t period = 0;  // or the frequency
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t flags = 0;
  uint32_t wakeup = 0;
  uint32_t breakpoint_type = 0;
  uint64_t config1 = 0;
  uint64_t config2 = 0;
  uint64_t branch_sample_type = 0;
  uint64_t user_register_mask = 0;
  uint32_t user_stack_size = 0;
  uint32_t clock_id = 0;
  uint64_t interrupt_register_mask = 0;
  uint32_t aux_watermark = 0;
  uint16_t max_stack = 0;
  uint32_t aux_sample_size = 0;
  uint64_t signal_data = 0;

  bool has(SampleField field) const { return ((sample_type >> static_cast<int>(field)) & 1) != 0; }
  bool has(AttributeFlag flag) const { return ((flags >> static_cast<int>(flag)) & 1) != 0; }
  bool has(BranchFlag flag) const {
    return ((branch_sample_type >> static_cast<int>(flag)) & 1) != 0;
  }
  void set(std::initializer_list<SampleField> fields) {
    for (const SampleField field : fields) sample_type |= uint64_t{1} << static_cast<int>(field);
  }
  void set(AttributeFlag flag, bool is_on = true) {
    flags |= uint64_t{is_on} << static_cast<int>(flag);
  }
  bool is_tracepoint() const { return type == 2; }
  // It has no samples, and only brings the records of mappings and threads.
  bool is_dummy() const { return type == 1 && config == 9; }
  // Samples have the last branches, and not the calls that are still open.
  bool has_taken_branches() const {
    return has(SampleField::branch_stack) && !has(BranchFlag::call_stack);
  }
  // cpu-clock and task-clock, whose periods are nanoseconds.
  bool is_clock() const { return type == 1 && config <= 1; }
  // Not 0 in a file of `proflens record`, whose chains were unwound and have, for each caller, an
  // address inside its call.
  uint64_t recording_id() const {
    return signal_data >> 48 == own_recording_mark >> 48 ? signal_data : 0;
  }
  // Samples carry callers in some form.
  bool has_callers() const {
    return has(SampleField::chain) || has(SampleField::user_stack) ||
           (has(SampleField::branch_stack) && has(BranchFlag::call_stack));
  }
};

// Consumes as many bytes as the attribute says it has.
Attribute read_attribute(Cursor& cursor);

// The name that perf gives an event when the file has none, such as "cycles:ppH".
std::string derived_event_name(const Attribute& attribute);

}  // namespace proflens
