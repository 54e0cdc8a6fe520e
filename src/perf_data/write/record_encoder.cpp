#include "perf_data/write/record_encoder.h"

#include "base/text.h"
#include "perf_data/sample_layout.h"

namespace proflens {

void append_padded(std::string& bytes, std::string_view text, size_t alignment) {
  bytes.append(text).append(alignment - (text.size() % alignment), '\0');
}

void append_record(std::string& bytes, RecordType type, uint16_t misc, std::string_view body) {
  append_numbers(bytes, type, misc, static_cast<uint16_t>(record_header_bytes + body.size()));
  bytes += body;
}

std::pair<std::string, uint8_t> build_id_field(std::string_view hex) {
  std::string bytes(20, '\0');
  const size_t length = std::min(bytes.size(), hex.size() / 2);
  for (size_t at = 0; at < length; ++at) {
    bytes[at] = static_cast<char>(parse_integer<uint8_t>(hex.substr(2 * at, 2), 16).value_or(0));
  }
  return {bytes, length};
}

std::string encode_attribute(const Attribute& attribute) {
  constexpr uint32_t size = 128;
  std::string bytes;
  append_numbers(bytes, attribute.type, size, attribute.config, attribute.period,
                 attribute.sample_type, attribute.read_format, attribute.flags, attribute.wakeup,
                 attribute.breakpoint_type, attribute.config1, attribute.config2,
                 attribute.branch_sample_type, attribute.user_register_mask,
                 attribute.user_stack_size, attribute.clock_id, attribute.interrupt_register_mask,
                 attribute.aux_watermark, attribute.max_stack, uint16_t{0},
                 attribute.aux_sample_size, uint32_t{0}, attribute.signal_data);
  return bytes;
}

void RecordEncoder::describe_layout(Attribute& attribute) const {
  using enum SampleField;
  attribute.sample_type = 0;
  attribute.set({ip, tid, time, cpu, period, chain});
  if (names_events_) attribute.set({identifier});
  attribute.set(AttributeFlag::sample_id_all);
}

void RecordEncoder::add(RecordType type, uint16_t misc, std::string_view body,
                        const RecordOrigin& origin, size_t event) {
  body_ = body;
  append_numbers(body_, origin.pid, origin.tid, origin.time, origin.cpu, uint32_t{0});
  if (names_events_) append_numbers(body_, counter_id_of(event));
  append_record(records_, type, misc, body_);
}

void RecordEncoder::add(const EncodedSample& sample) {
  constexpr auto kernel_marker = static_cast<uint64_t>(-128);
  const RecordOrigin& origin = sample.origin;
  const auto entries_of = [](auto part) -> uint64_t { return part.empty() ? 0 : part.size() + 1; };
  const auto append_part = [this](uint64_t marker, std::span<const uint64_t> part) {
    if (part.empty()) return;
    append_numbers(body_, marker);
    body_.append(reinterpret_cast<const char*>(part.data()), part.size_bytes());
  };
  body_.clear();
  if (names_events_) append_numbers(body_, counter_id_of(sample.event));
  append_numbers(body_, sample.ip, origin.pid, origin.tid, origin.time, origin.cpu, uint32_t{0},
                 sample.period, entries_of(sample.kernel_chain) + entries_of(sample.user_chain));
  append_part(kernel_marker, sample.kernel_chain);
  append_part(user_chain_marker, sample.user_chain);
  append_record(records_, RecordType::sample, sample.misc, body_);
}

}  // namespace proflens
