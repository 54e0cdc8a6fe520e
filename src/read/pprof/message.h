#pragma once

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>
#include <string_view>

#include "base/hash.h"
#include "base/ids.h"

namespace proflens::pprof {

// What is wrong with a message. Whoever knows the message's place turns it into an Error.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The integer fields of a message by number; 0 where absent.
using Numbers = std::array<uint64_t, 16>;

// Hands each field that has a length to `on_bytes(number, bytes)`.
template <class OnBytes>
Numbers read_numbers(std::string_view bytes, OnBytes on_bytes) {
  Numbers numbers{};
  protozero::pbf_reader message(bytes.data(), bytes.size());
  while (message.next()) {
    if (message.wire_type() == protozero::pbf_wire_type::varint && message.tag() < numbers.size()) {
      numbers[message.tag()] = message.get_uint64();
    } else if (message.wire_type() == protozero::pbf_wire_type::length_delimited) {
      const protozero::data_view view = message.get_view();
      on_bytes(message.tag(), std::string_view(view.data(), view.size()));
    } else {
      message.skip();
    }
  }
  return numbers;
}

inline Numbers read_numbers(std::string_view bytes) {
  return read_numbers(bytes, [](uint32_t, std::string_view) {});
}

// Maps a file's ids to ours. They are arbitrary, but nearly always small.
template <class Id>
class IdIndex {
 public:
  // no_id until it is set.
  Id& operator[](uint64_t id) { return id < small_.size() ? small_[id] : beyond_small(id); }

 private:
  [[gnu::noinline]] Id& beyond_small(uint64_t id) {
    constexpr uint64_t most_small = uint64_t{1} << 22;
    if (id >= most_small) return large_.try_emplace(id, no_id<Id>).first->second;
    small_.resize(std::min(2 * (id + 1), most_small), no_id<Id>);
    return small_[id];
  }

  std::vector<Id> small_;
  HashMap<uint64_t, Id> large_;
};

}  // namespace proflens::pprof
