#pragma once

#include <string>
#include <vector>

#include "io/line_reader.h"
#include "read/sample_stream.h"

namespace proflens {

// What bpftrace and DTrace print for an aggregation: stacks, leaf first, each with a number.
class StackCounts {
 public:
  StackCounts(const LineReader& lines, const ReadOptions& read_options)
      : lines_(lines), stream_(read_options) {}

  // Without its offset. Code that has no name is known by its module.
  LocationId location(std::string_view symbol, std::string_view module, bool in_kernel,
                      std::string_view file = {}, uint32_t line = 0);
  // `keys` are the other parts of the aggregation's key.
  void add(std::string_view event, const std::vector<std::string>& keys, Stack stack, Weight value);
  Profile finish() &&;

 private:
  const LineReader& lines_;
  SampleStream stream_;
};

}  // namespace proflens
