#pragma once

#include <string_view>

#include "read/sample_stream.h"

namespace proflens::otlp {

// What the messages of a file add up to. Each sample type is an event.
class ProfilesData {
 public:
  explicit ProfilesData(const ReadOptions& read_options) : stream_(read_options) {}

  // Throws Malformed, or protozero's error.
  void add(std::string_view bytes, bool is_from_json);
  Profile finish() &&;

 private:
  class Decoder;

  SampleStream stream_;
  bool has_times_ = false;
  uint64_t start_ = UINT64_MAX;  // as the profiles state them
  uint64_t end_ = 0;
};

}  // namespace proflens::otlp
