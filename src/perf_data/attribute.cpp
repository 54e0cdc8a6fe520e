#include "perf_data/attribute.h"

#include <fmt/core.h>

#include "base/text.h"

namespace proflens {
namespace {

constexpr uint32_t first_attribute_bytes = 64;
constexpr uint32_t known_attribute_bytes = 128;

// A big-endian compiler fills a bit-field from the top of its first byte.
uint64_t read_bit_field(Cursor& cursor) {
  const uint64_t word = cursor.u64();
  if (cursor.order() == std::endian::little) return word;
  uint64_t flags = 0;
  for (int bit = 0; bit < 64; ++bit) flags |= ((word >> (63 - bit)) & 1) << bit;
  // The one field of two bits keeps its own order.
  constexpr int precise = static_cast<int>(AttributeFlag::precise_low);
  const uint64_t precision = (word >> (62 - precise)) & 3;
  return (flags & ~(uint64_t{3} << precise)) | (precision << precise);
}

std::string_view nth_word(std::string_view words, uint64_t index, std::string_view otherwise) {
  const auto list = split(words, ' ');
  return index < list.size() ? list[index] : otherwise;
}

std::string cache_event_name(uint64_t config) {
  const auto cache =
      nth_word("L1-dcache L1-icache LLC dTLB iTLB branch node", config & 0xff, "unknown-cache");
  const uint64_t operation = (config >> 8) & 0xff;
  if (((config >> 16) & 0xff) != 0) {
    return fmt::format("{}-{}-misses", cache,
                       nth_word("load store prefetch", operation, "unknown"));
  }
  return fmt::format("{}-{}", cache, nth_word("loads stores prefetches", operation, "unknown"));
}

std::string plain_event_name(const Attribute& attribute) {
  switch (attribute.type) {
    case 0:
      return std::string(nth_word(
          "cycles instructions cache-references cache-misses branches branch-misses bus-cycles "
          "stalled-cycles-frontend stalled-cycles-backend ref-cycles",
          attribute.config & UINT32_MAX, "unknown-hardware"));
    case 1:
      return std::string(
          nth_word("cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults "
                   "major-faults alignment-faults emulation-faults dummy",
                   attribute.config, "unknown-software"));
    case 2: return fmt::format("tracepoint {}", attribute.config);
    case 3: return cache_event_name(attribute.config);
    case 4: return fmt::format("raw {:#x}", attribute.config);
    case 5: return fmt::format("mem:{:#x}", attribute.config1);
    default: return fmt::format("unknown attr type: {}", attribute.type);
  }
}

std::string event_modifiers(const Attribute& attribute) {
  using enum AttributeFlag;
  std::string modifiers;
  if (attribute.has(exclude_kernel) || attribute.has(exclude_user) ||
      attribute.has(exclude_hypervisor)) {
    if (!attribute.has(exclude_kernel)) modifiers += 'k';
    if (!attribute.has(exclude_user)) modifiers += 'u';
    if (!attribute.has(exclude_hypervisor)) modifiers += 'h';
  }
  if (attribute.has(precise_low)) modifiers += "p";
  if (attribute.has(precise_high)) modifiers += "pp";
  if (attribute.has(exclude_host) || attribute.has(exclude_guest) == !modifiers.empty()) {
    if (!attribute.has(exclude_host)) modifiers += 'H';
    if (!attribute.has(exclude_guest)) modifiers += 'G';
  }
  return modifiers;
}

}  // namespace

Attribute read_attribute(Cursor& cursor) {
  Cursor head = cursor;
  head.skip(4);
  const uint32_t stated_size = head.u32();
  if (stated_size != 0 && stated_size < first_attribute_bytes) {
    throw cursor.error(fmt::format("an event attribute of {} bytes is too short", stated_size));
  }
  std::string bytes(cursor.take(stated_size == 0 ? first_attribute_bytes : stated_size));
  bytes.resize(known_attribute_bytes);

  Cursor fields(bytes, cursor.order(), "");
  Attribute attribute{.type = fields.u32(),
                      .size = fields.u32(),
                      .config = fields.u64(),
                      .period = fields.u64(),
                      .sample_type = fields.u64(),
                      .read_format = fields.u64(),
                      .flags = read_bit_field(fields),
                      .wakeup = fields.u32(),
                      .breakpoint_type = fields.u32(),
                      .config1 = fields.u64(),
                      .config2 = fields.u64(),
                      .branch_sample_type = fields.u64(),
                      .user_register_mask = fields.u64(),
                      .user_stack_size = fields.u32(),
                      .clock_id = fields.u32(),
                      .interrupt_register_mask = fields.u64(),
                      .aux_watermark = fields.u32(),
                      .max_stack = fields.u16()};
  fields.skip(2);
  attribute.aux_sample_size = fields.u32();
  fields.skip(4);
  attribute.signal_data = fields.u64();
  return attribute;
}

std::string derived_event_name(const Attribute& attribute) {
  const std::string modifiers = attribute.is_tracepoint() ? "" : event_modifiers(attribute);
  return plain_event_name(attribute) + (modifiers.empty() ? "" : ":" + modifiers);
}

}  // namespace proflens
