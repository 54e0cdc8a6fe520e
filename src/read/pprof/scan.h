#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "base/string_pool.h"
#include "base/weight.h"
#include "io/input.h"
#include "io/protobuf.h"
#include "model/stack_table.h"

namespace proflens::pprof {

using protobuf::FieldHead, protobuf::Malformed, protobuf::Numbers, protobuf::WireType;
using protobuf::read_numbers, protobuf::take_field_body, protobuf::take_field_head;

// limits::whole_input_bytes lets 32 bits do, and a file has many of these.
struct Message {
  const char* start = nullptr;
  uint32_t size = 0;
  uint32_t offset = 0;  // in the content, after decompression

  std::string_view bytes() const { return {start, size}; }
};

struct ScannedSample {
  StackId stack{};
  StringId labels{};  // in Scan::labels
};

// A file after one pass. Samples, which are nearly all of it, are decoded as they stream by.
// The rest refers to tables that may come last, so it is kept as it was.
struct Scan {
  // Both by field number.
  std::array<uint64_t, 16> numbers{};
  std::array<std::vector<Message>, 16> messages;
  std::vector<uint64_t> comments;
  std::vector<std::string> memory;  // that the messages lie in

  // Locations are numbered in the order that samples first name them.
  IdIndex<LocationId> location_ids;
  std::vector<uint32_t> first_named_at;  // for each location, an offset
  StackTable stacks;
  StringPool labels;  // each distinct run of a sample's label fields
  std::vector<ScannedSample> samples;
  std::vector<std::vector<Weight>> values;  // for each sample type, one a sample
};

Scan scan_profile(Input& input, bool with_labels);

// Whether `head` is a run of the fields that a profile has; it may stop inside the last.
bool begins_like_profile(std::string_view head);

}  // namespace proflens::pprof
