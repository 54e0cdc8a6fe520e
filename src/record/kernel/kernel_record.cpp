#include "record/kernel/kernel_record.h"

#include <sys/mman.h>

#include <bit>
#include <ctime>

#include "perf_data/sample_layout.h"

namespace proflens {
namespace {

Registers host_registers(std::string_view values) {
  // In the order of the mask's bits. On AArch64 perf's numbers are DWARF's.
  constexpr std::array<uint8_t, 17> x86_64_numbers{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                   8, 9, 10, 11, 12, 13, 14, 15};
  Registers registers;
  for (unsigned index = 0; index < values.size() / 8; ++index) {
    registers.set(host_arch() == &x86_64_arch ? x86_64_numbers.at(index) : index,
                  load<uint64_t>(&values[index * 8]));
  }
  return registers;
}

std::unique_ptr<SampledState> read_sampled_state(const Attribute& attribute, Cursor& body,
                                                 size_t max_stack_bytes) {
  constexpr uint64_t abi_of_64_bits = 2;
  auto state = std::make_unique<SampledState>();
  state->period = attribute.has(SampleField::period) ? body.u64() : attribute.period;
  const SampleTail tail = read_sample_tail(attribute, body);
  std::vector<uint64_t>* part = &state->kernel_chain;
  for (size_t at = 0; at < tail.chain.size(); at += 8) {
    const auto entry = load<uint64_t>(&tail.chain[at]);
    if (entry == user_chain_marker) part = &state->frame_pointer_walk;
    if (entry >= first_chain_marker) continue;
    part->reserve(tail.chain.size() / 8);
    part->push_back(entry);
  }
  if (tail.register_abi == abi_of_64_bits) {
    state->registers = host_registers(tail.user_registers);
    state->stack = tail.user_stack.substr(0, max_stack_bytes);
    state->fills_copy = tail.user_stack_is_cut || state->stack.size() < tail.user_stack.size();
  }
  return state;
}

}  // namespace

uint64_t monotonic_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000 * millisecond) + now.tv_nsec;
}

const Arch* host_arch() {
#if defined(__x86_64__)
  return &x86_64_arch;
#elif defined(__aarch64__)
  return &aarch64_arch;
#else
  return nullptr;
#endif
}

uint64_t host_register_mask() {
  constexpr uint64_t x86_64_general = 0xff01ff;
  constexpr uint64_t aarch64_general = 0x1'ffff'ffff;
  return host_arch() == &x86_64_arch ? x86_64_general : aarch64_general;
}

KernelRecord decode_kernel_record(const Record& record, const PlannedEvent& source,
                                  size_t max_stack_bytes) {
  // All planned events have these, in a sample and in a trailer: thread, time, counter and CPU.
  constexpr size_t origin_bytes = 32;
  KernelRecord decoded{
      .type = record.type, .misc = record.misc, .role = source.role, .event = source.event};
  Cursor body(record.body, std::endian::native, "the kernel's records");
  const bool is_sample = record.type == RecordType::sample;
  const uint64_t ip = is_sample ? body.u64() : 0;
  if (!is_sample) decoded.body = body.take(record.body.size() - origin_bytes);
  decoded.origin = {.pid = static_cast<int32_t>(body.u32()),
                    .tid = static_cast<int32_t>(body.u32()),
                    .time = body.u64()};
  decoded.counter = body.u64();
  decoded.origin.cpu = body.u32();
  body.skip(4);
  if (is_sample) {
    decoded.state = read_sampled_state(source.attribute, body, max_stack_bytes);
    decoded.state->ip = ip;
  }
  return decoded;
}

KernelRecord made_up_map(const MadeUpMap& map) {
  KernelRecord record{.type = RecordType::mmap2,
                      .misc = static_cast<uint16_t>(map.mode),
                      .origin = {map.pid, map.pid}};
  const FileIdentity& file = map.identity;
  append_numbers(record.body, map.pid, map.pid, map.start, map.end - map.start, map.file_offset,
                 file.device_major, file.device_minor, file.inode, file.generation,
                 uint32_t{PROT_READ | PROT_EXEC}, map.is_shared ? MAP_SHARED : MAP_PRIVATE);
  append_padded(record.body, map.path, 8);
  return record;
}

KernelRecord made_up_name(int32_t pid, int32_t tid, std::string_view name) {
  KernelRecord record{.type = RecordType::comm, .origin = {pid, tid}};
  append_numbers(record.body, pid, tid);
  append_padded(record.body, name, 8);
  return record;
}

KernelRecord made_up_loss(const PlannedEvent& source, uint64_t count, uint64_t time) {
  KernelRecord record{.type = RecordType::lost,
                      .role = source.role,
                      .event = source.event,
                      .origin = {.time = time}};
  append_numbers(record.body, uint64_t{0}, count);
  return record;
}

void put_build_id(KernelRecord& map, std::string_view build_id) {
  constexpr size_t field_offset = 32;
  const auto [bytes, length] = build_id_field(build_id);
  std::string field;
  append_numbers(field, length, uint8_t{0}, uint16_t{0});
  field += bytes;
  map.body.replace(field_offset, field.size(), field);
  map.misc |= misc_build_id;
}

}  // namespace proflens
