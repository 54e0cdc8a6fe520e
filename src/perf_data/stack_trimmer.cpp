#include "perf_data/stack_trimmer.h"

#include <algorithm>
#include <tuple>

namespace proflens {

std::optional<StackTrimmer> StackTrimmer::for_events(const PerfHeader& header) {
  const auto shape_of = [](const Attribute& of) {
    return std::tie(of.sample_type, of.read_format, of.branch_sample_type, of.user_register_mask);
  };
  std::optional<StackTrimmer> trimmer;
  for (const PerfEvent& event : header.events) {
    if (event.attribute.is_dummy()) continue;
    if (!trimmer) trimmer = StackTrimmer(event, header.order);
    if (!event.attribute.has(SampleField::user_stack) ||
        shape_of(event.attribute) != shape_of(trimmer->attribute_)) {
      return std::nullopt;
    }
  }
  return trimmer;
}

size_t StackTrimmer::trim(std::span<char> records) const {
  for (size_t at = 0; records.size() - at >= record_header_bytes;) {
    const RecordHeader header(&records[at], order_);
    if (!header.fits(records.size() - at) ||
        changes_events(header.record_at(&records[at], 0), order_))
      break;
    const std::span<char> gap = header.type == RecordType::sample
                                    ? shorten(records.subspan(at, header.size))
                                    : std::span<char>();
    if (!gap.empty()) {
      std::copy(gap.data() + gap.size(), records.data() + records.size(), gap.data());
      records = records.first(records.size() - gap.size());
    }
    at += header.size - gap.size();
  }
  return records.size();
}

// Lowers the sizes that a record states, and returns the bytes that must then go.
std::span<char> StackTrimmer::shorten(std::span<char> sample) const {
  constexpr size_t word = sizeof(uint64_t);
  Cursor cursor({sample.data(), sample.size()}, order_, "");
  std::string_view used;
  try {
    cursor.skip(record_header_bytes + fixed_bytes_);
    used = read_sample_tail(attribute_, cursor).user_stack;
  } catch (const Error&) {
    return {};  // the decoder knows where the sample is, and will report it
  }
  if (used.data() == nullptr) return {};
  char* const copy = &sample[used.data() - sample.data()];
  const auto size = load<uint64_t>(copy - word, order_);
  const uint64_t kept = used.size() + word;
  if (kept >= size) return {};
  const uint64_t cut = (size - kept) / word * word;
  store<uint64_t>(copy - word, size - cut, order_);
  store(&sample[record_header_bytes - sizeof(uint16_t)], static_cast<uint16_t>(sample.size() - cut),
        order_);
  return {copy + size - cut, cut};
}

}  // namespace proflens
