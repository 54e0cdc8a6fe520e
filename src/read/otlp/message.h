#pragma once

#include <string_view>
#include <vector>

#include "io/protobuf.h"

namespace proflens::otlp {

using protobuf::Malformed;

// A protobuf message with its fields split, so that they can be asked for in any order.
class SplitMessage {
 public:
  explicit SplitMessage(std::string_view bytes);

  bool has(uint64_t number) const;
  bool has_bytes(uint64_t number) const;
  // These give the last of that number, or else 0 or nothing.
  uint64_t integer(uint64_t number) const;
  std::string_view bytes(uint64_t number) const;
  SplitMessage message(uint64_t number) const { return SplitMessage(bytes(number)); }

  std::vector<std::string_view> all_bytes(uint64_t number) const;
  // Packed or not.
  std::vector<uint64_t> integers(uint64_t number) const;
  std::vector<uint64_t> fixed_integers(uint64_t number) const;

 private:
  struct Field {
    uint64_t number;
    bool has_length;
    uint64_t value;
    std::string_view bytes;
  };

  std::vector<Field> fields_;
};

}  // namespace proflens::otlp
