#include "read/otlp/message.h"

#include <algorithm>

#include "base/cursor.h"

namespace proflens::otlp {

SplitMessage::SplitMessage(std::string_view bytes) {
  while (!bytes.empty()) {
    const protobuf::FieldHead head = protobuf::take_field_head(bytes);
    const std::string_view body = protobuf::take_field_body(bytes, head);
    const bool has_length = head.type == protobuf::WireType::length_delimited;
    const bool is_fixed = head.type == protobuf::WireType::fixed64;
    fields_.push_back({head.number, has_length,
                       is_fixed ? load<uint64_t>(body.data(), std::endian::little) : head.value,
                       has_length ? body : ""});
  }
}

bool SplitMessage::has(uint64_t number) const {
  return std::ranges::find(fields_, number, &Field::number) != fields_.end();
}

bool SplitMessage::has_bytes(uint64_t number) const {
  return std::ranges::any_of(
      fields_, [&](const Field& field) { return field.number == number && field.has_length; });
}

uint64_t SplitMessage::integer(uint64_t number) const {
  uint64_t value = 0;
  for (const Field& field : fields_) {
    if (field.number == number) value = field.value;
  }
  return value;
}

std::string_view SplitMessage::bytes(uint64_t number) const {
  std::string_view value;
  for (const Field& field : fields_) {
    if (field.number == number) value = field.bytes;
  }
  return value;
}

std::vector<std::string_view> SplitMessage::all_bytes(uint64_t number) const {
  std::vector<std::string_view> values;
  for (const Field& field : fields_) {
    if (field.number == number && field.has_length) values.push_back(field.bytes);
  }
  return values;
}

std::vector<uint64_t> SplitMessage::integers(uint64_t number) const {
  std::vector<uint64_t> values;
  for (const Field& field : fields_) {
    if (field.number != number) continue;
    if (!field.has_length) values.push_back(field.value);
    for (const char* next = field.bytes.begin(); next != field.bytes.end();) {
      values.push_back(protobuf::take_varint(next, field.bytes.end()));
    }
  }
  return values;
}

std::vector<uint64_t> SplitMessage::fixed_integers(uint64_t number) const {
  std::vector<uint64_t> values;
  for (const Field& field : fields_) {
    if (field.number != number) continue;
    if (!field.has_length) values.push_back(field.value);
    if (field.bytes.size() % sizeof(uint64_t) != 0)
      throw Malformed("a timestamp is not 8 bytes long");
    for (size_t at = 0; at < field.bytes.size(); at += sizeof(uint64_t)) {
      values.push_back(load<uint64_t>(&field.bytes[at], std::endian::little));
    }
  }
  return values;
}

}  // namespace proflens::otlp
