// Protobuf's wire format. A profile is millions of tiny fields, so their reading is kept inline.
#pragma once

#include <algorithm>
#include <array>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>
#include <stdexcept>
#include <string_view>

namespace proflens::protobuf {

// What is wrong with a message. Whoever knows the message's place turns it into an Error.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using WireType = protozero::pbf_wire_type;

struct FieldHead {
  uint64_t number = 0;
  WireType type = WireType::varint;
  uint64_t value = 0;  // of an integer
  uint64_t size = 0;   // of what follows
};

// Integers of mixed lengths would make a loop over bytes mispredict on most of them.
[[gnu::always_inline]] inline uint64_t take_varint(const char*& next, const char* end) {
  if (end - next >= 2) {
    const auto low = static_cast<uint8_t>(next[0]);
    const auto high = static_cast<uint8_t>(next[1]);
    if ((low & high) < 0x80) {
      const uint64_t continues = low >> 7U;
      next += 1 + continues;
      return (low & 0x7fU) | ((uint64_t{high} << 7U) * continues);
    }
  }
  const char* after = next;
  const uint64_t value = protozero::decode_varint(&after, end);
  next = after;
  return value;
}

[[gnu::always_inline]] inline FieldHead take_field_head(std::string_view& bytes) {
  const char* next = bytes.data();
  const uint64_t key = protozero::decode_varint(&next, bytes.end());
  FieldHead head{key >> 3, static_cast<WireType>(key & 7)};
  if (head.type == WireType::varint) {
    head.value = take_varint(next, bytes.end());
  } else if (head.type == WireType::length_delimited) {
    head.size = protozero::decode_varint(&next, bytes.end());
  } else if (head.type == WireType::fixed64 || head.type == WireType::fixed32) {
    head.size = head.type == WireType::fixed64 ? 8 : 4;
  } else {
    throw Malformed("a field has an unknown wire type");
  }
  if (head.number == 0) throw Malformed("a field has the number 0");
  bytes = {next, bytes.end()};
  return head;
}

inline std::string_view take_field_body(std::string_view& bytes, const FieldHead& head) {
  if (head.size > bytes.size()) throw Malformed("a field is longer than its message");
  const std::string_view body(bytes.data(), head.size);
  bytes.remove_prefix(head.size);
  return body;
}

// The integer fields of one of the tables' messages, by number; 0 where absent.
using Numbers = std::array<uint64_t, 8>;

// Hands each field that has a length to `on_bytes(number, bytes)`.
template <class OnBytes>
[[gnu::always_inline]] inline Numbers read_numbers(std::string_view bytes, OnBytes on_bytes) {
  Numbers numbers{};
  const char* next = bytes.begin();
  while (next != bytes.end()) {
    // The usual field: an integer, with a number from 1 to 7.
    if (const auto key = static_cast<uint8_t>(*next); (key & 0xc7) == 0 && key != 0) {
      numbers[key >> 3] = take_varint(++next, bytes.end());
      continue;
    }
    bytes = {next, bytes.end()};
    const FieldHead head = take_field_head(bytes);
    if (head.type == WireType::varint) {
      if (head.number < numbers.size()) numbers[head.number] = head.value;
    } else if (const auto body = take_field_body(bytes, head);
               head.type == WireType::length_delimited) {
      on_bytes(head.number, body);
    }
    next = bytes.begin();
  }
  return numbers;
}

[[gnu::always_inline]] inline Numbers read_numbers(std::string_view bytes) {
  return read_numbers(bytes, [](uint64_t, std::string_view) {});
}

}  // namespace proflens::protobuf
