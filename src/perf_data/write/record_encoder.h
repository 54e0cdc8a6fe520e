// Records as `proflens record` writes them, in this machine's byte order.
#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "perf_data/attribute.h"
#include "perf_data/record.h"

namespace proflens {

template <class... Numbers>
  requires(std::is_scalar_v<Numbers> && ...)
void append_numbers(std::string& bytes, Numbers... numbers) {
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}
// With at least one NUL, up to a multiple of `alignment`.
void append_padded(std::string& bytes, std::string_view text, size_t alignment);
void append_record(std::string& bytes, RecordType type, uint16_t misc, std::string_view body);
// The 20 bytes that perf has room for, and how many of them the id fills.
std::pair<std::string, uint8_t> build_id_field(std::string_view hex);

// The 128 bytes that perf 6.1 knows, which is also how the kernel takes it.
std::string encode_attribute(const Attribute& attribute);

struct DescribedEvent {
  std::string name;
  Attribute attribute;
};

// In the file, each event has one counter.
inline uint64_t counter_id_of(size_t event) { return event + 1; }

struct RecordOrigin {
  int32_t pid = -1;
  int32_t tid = -1;
  uint64_t time = 0;
  uint32_t cpu = 0;
};

struct EncodedSample {
  size_t event = 0;
  uint16_t misc = 0;
  RecordOrigin origin;
  uint64_t ip = 0;
  uint64_t period = 0;
  // Leaf first, without markers.
  std::span<const uint64_t> kernel_chain;
  std::span<const uint64_t> user_chain;
};

class RecordEncoder {
 public:
  static constexpr size_t max_chain_frames = 8000;  // a record has at most 64 KiB

  explicit RecordEncoder(size_t event_count) : names_events_(event_count > 1) {}

  // Gives an attribute the layout that the records have.
  void describe_layout(Attribute& attribute) const;
  // `body` is without the trailer.
  void add(RecordType type, uint16_t misc, std::string_view body, const RecordOrigin& origin,
           size_t event = 0);
  void add(const EncodedSample& sample);
  std::string take() { return std::exchange(records_, {}); }

 private:
  bool names_events_;
  std::string records_;
  std::string body_;
};

}  // namespace proflens
