#pragma once

#include <string>

namespace proflens {

// What a column of weights counts.
struct Measure {
  std::string name;  // "samples", "period", "cpu", "alloc_space"
  std::string unit;  // pprof's words: "count", "nanoseconds", "bytes"
  int decimals = 0;  // a weight of 1 stands for 10^-decimals units

  bool operator==(const Measure&) const = default;
};

}  // namespace proflens
