#pragma once

#include <string>
#include <string_view>

namespace proflens {

// What a column of weights counts.
struct Measure {
  std::string name;  // "samples", "period", "cpu", "alloc_space"
  std::string unit;  // pprof's words: "count", "nanoseconds", "bytes"
  int decimals = 0;  // a weight of 1 stands for 10^-decimals units

  bool operator==(const Measure&) const = default;
};

// Counts of samples tell how sure a figure is, so a store's scale leaves "samples" alone. A profile
// that has no other weight gets this measure too, which is the same quantity times the scale.
inline constexpr std::string_view scaled_samples_name = "scaled_samples";

inline std::string_view unscaled_name(const Measure& measure) {
  return measure.name == scaled_samples_name ? "samples" : std::string_view(measure.name);
}

}  // namespace proflens
