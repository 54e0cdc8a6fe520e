#include "perf_data/sample_layout.h"

#include <fmt/core.h>

#include <bit>

namespace proflens {
namespace {

constexpr size_t word_bytes = 8;

template <class... Fields>
constexpr uint64_t field_mask(Fields... fields) {
  return ((uint64_t{1} << static_cast<int>(fields)) | ...);
}

bool has_fields_after_chain(const Attribute& attribute) {
  using enum SampleField;
  return (attribute.sample_type & ~field_mask(ip, tid, time, address, read, chain, id, cpu, period,
                                              stream_id, identifier)) != 0;
}

std::string_view read_registers(Cursor& cursor, uint64_t mask, uint64_t& abi) {
  abi = cursor.u64();
  return cursor.take_array(abi == 0 ? 0 : std::popcount(mask), word_bytes);
}

std::string_view read_branches(const Attribute& attribute, Cursor& cursor) {
  const uint64_t count = cursor.u64();
  if (attribute.has(BranchFlag::hardware_index)) cursor.skip(word_bytes);
  if (count > cursor.remaining() / BranchEntry::bytes) {
    throw cursor.error(fmt::format("a sample is said to have {} branches, and has room for {}",
                                   count, cursor.remaining() / BranchEntry::bytes));
  }
  const std::string_view branches = cursor.take(count * BranchEntry::bytes);
  if (attribute.has(BranchFlag::counters)) cursor.take_array(count, word_bytes);
  return branches;
}

void read_user_stack(Cursor& cursor, SampleTail& tail) {
  const std::string_view copy = cursor.take(cursor.u64());
  if (copy.empty()) return;
  const uint64_t used = cursor.u64();
  if (used > copy.size()) throw cursor.error("a stack copy is said to use more than its size");
  tail.user_stack = copy.substr(0, used);
  tail.user_stack_is_cut = used == copy.size();
}

}  // namespace

SampleLayout::SampleLayout(const Attribute& attribute) {
  const auto place = [&](SampleField field) {
    if (!attribute.has(field)) return -1;
    fixed_bytes += word_bytes;
    return static_cast<int>(fixed_bytes - word_bytes);
  };
  const int leading_id = place(SampleField::identifier);
  ip = place(SampleField::ip);
  tid = place(SampleField::tid);
  time = place(SampleField::time);
  address = place(SampleField::address);
  id = place(SampleField::id);
  if (leading_id >= 0) id = leading_id;
  place(SampleField::stream_id);
  cpu = place(SampleField::cpu);
  period = place(SampleField::period);
  ends_with_chain = attribute.has(SampleField::chain) && !attribute.has(SampleField::read) &&
                    !has_fields_after_chain(attribute);

  if (!attribute.has(AttributeFlag::sample_id_all)) return;
  const auto place_back = [&](SampleField field) {
    return attribute.has(field) ? static_cast<int>(trailer_bytes += word_bytes) : -1;
  };
  const int closing_id = place_back(SampleField::identifier);
  trailer_cpu = place_back(SampleField::cpu);
  place_back(SampleField::stream_id);
  trailer_id = place_back(SampleField::id);
  if (closing_id >= 0) trailer_id = closing_id;
  trailer_time = place_back(SampleField::time);
  trailer_tid = place_back(SampleField::tid);
}

void read_counter_values(const Attribute& attribute, Cursor& cursor,
                         std::vector<CounterValue>* values) {
  constexpr uint64_t with_times = 1 | 2;
  constexpr uint64_t with_id = 4;
  constexpr uint64_t as_group = 8;
  constexpr uint64_t with_lost = 16;
  const uint64_t format = attribute.read_format;
  const size_t time_bytes = word_bytes * std::popcount(format & with_times);
  const bool is_group = (format & as_group) != 0;
  const uint64_t count = is_group ? cursor.u64() : 1;
  if (is_group) cursor.skip(time_bytes);
  for (uint64_t index = 0; index < count; ++index) {
    CounterValue counter{.value = cursor.u64()};
    if (!is_group) cursor.skip(time_bytes);
    if ((format & with_id) != 0) counter.id = cursor.u64();
    if ((format & with_lost) != 0) cursor.skip(word_bytes);
    if (values != nullptr) values->push_back(counter);
  }
}

SampleTail read_sample_tail(const Attribute& attribute, Cursor& cursor) {
  using enum SampleField;
  SampleTail tail;
  if (attribute.has(read)) read_counter_values(attribute, cursor, nullptr);
  if (attribute.has(chain)) tail.chain = cursor.take_array(cursor.u64(), word_bytes);
  if (!has_fields_after_chain(attribute)) return tail;

  if (attribute.has(raw)) tail.raw = cursor.take(cursor.u32());
  if (attribute.has(branch_stack)) tail.branches = read_branches(attribute, cursor);
  if (attribute.has(user_registers)) {
    tail.user_registers = read_registers(cursor, attribute.user_register_mask, tail.register_abi);
  }
  if (attribute.has(user_stack)) read_user_stack(cursor, tail);
  tail.after_stack = Cursor(cursor).take(cursor.remaining());
  if (attribute.has(weight) || attribute.has(weight_struct)) cursor.skip(word_bytes);
  if (attribute.has(data_source)) cursor.skip(word_bytes);
  if (attribute.has(transaction)) cursor.skip(word_bytes);
  if (uint64_t abi = 0; attribute.has(interrupt_registers)) {
    read_registers(cursor, attribute.interrupt_register_mask, abi);
  }
  if (attribute.has(physical_address)) cursor.skip(word_bytes);
  if (attribute.has(cgroup)) tail.cgroup = cursor.u64();
  if (attribute.has(data_page_size)) cursor.skip(word_bytes);
  if (attribute.has(code_page_size)) cursor.skip(word_bytes);
  if (attribute.has(aux)) cursor.skip(cursor.u64());
  return tail;
}

// A big-endian compiler fills a bit-field from the top.
BranchFlags big_endian_branch_flags(uint64_t word) {
  uint64_t bits = ((word >> 44) & 0xffff) << 4 | ((word >> 40) & 0xf) << 20;
  for (int bit = 0; bit < 4; ++bit) bits |= ((word >> (63 - bit)) & 1) << bit;
  return {static_cast<uint32_t>(bits)};
}

bool has_memory_fields(const Attribute& attribute) {
  using enum SampleField;
  return (attribute.sample_type & field_mask(address, weight, weight_struct, data_source,
                                             physical_address, data_page_size, code_page_size)) !=
         0;
}

MemoryAccess read_memory_access(const Attribute& attribute, const SampleTail& tail,
                                std::endian order) {
  using enum SampleField;
  Cursor cursor(tail.after_stack, order, "");  // read_sample_tail has checked its length
  const auto word = [&](SampleField field) { return attribute.has(field) ? cursor.u64() : 0; };
  MemoryAccess access;
  if (attribute.has(weight)) {
    access.latency = cursor.u64();
  } else {
    const uint64_t latencies = word(weight_struct);
    access.latency = latencies & UINT32_MAX;
    access.instruction_latency = (latencies >> 32) & UINT16_MAX;
    access.stage_cycles = static_cast<uint32_t>(latencies >> 48);
  }
  access.source = word(data_source);
  word(transaction);
  if (uint64_t abi = 0; attribute.has(interrupt_registers)) {
    read_registers(cursor, attribute.interrupt_register_mask, abi);
  }
  access.physical_address = word(physical_address);
  word(cgroup);
  access.data_page_size = word(data_page_size);
  access.code_page_size = word(code_page_size);
  return access;
}

}  // namespace proflens
