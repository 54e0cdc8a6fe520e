// The units of time and memory that pprof converts between.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace proflens {

// What a column of weights counts.
struct SampleType {
  std::string name;  // "samples", "period", "cpu", "alloc_space"
  std::string unit;  // pprof's words: "count", "nanoseconds", "bytes"
  int decimals = 0;  // a weight of 1 stands for 10^-decimals units

  bool operator==(const SampleType&) const = default;
};

// Counts of samples tell how sure a figure is, so a store's scale leaves "samples" alone. A profile
// that has no other weight gets this sample type too, which is the same quantity times the scale.
inline constexpr std::string_view scaled_samples_name = "scaled_samples";

inline std::string_view unscaled_name(const SampleType& sample_type) {
  return sample_type.name == scaled_samples_name ? "samples" : std::string_view(sample_type.name);
}

// The unit of CPU time over the time that was recorded.
inline constexpr std::string_view cores_unit = "cores";

// For formats whose weights are whole numbers: hundredths of a count have the unit "count/100".

inline std::string scaled_unit_text(const SampleType& sample_type) {
  if (sample_type.decimals <= 0) return sample_type.unit;
  return sample_type.unit + "/1" + std::string(static_cast<size_t>(sample_type.decimals), '0');
}

inline SampleType sample_type_with_scaled_unit(std::string_view name, std::string_view unit) {
  constexpr size_t max_decimals = 18;
  const std::string_view stem = unit.substr(0, unit.find_last_not_of('0') + 1);
  const size_t zeros = unit.size() - stem.size();
  if (zeros == 0 || zeros > max_decimals || !stem.ends_with("/1")) {
    return {std::string(name), std::string(unit)};
  }
  return {std::string(name), std::string(stem.substr(0, stem.size() - 2)), static_cast<int>(zeros)};
}

// "Time" for "Time_(10ns)" or "Time (ms)".
inline std::string_view without_unit(std::string_view name) {
  const size_t open = name.rfind('(');
  if (open == std::string_view::npos || open == 0 || !name.ends_with(')')) return name;
  return name.substr(0, name.find_last_not_of(" _", open - 1) + 1);
}

// A user may name a sample type as the file does or as a view does, in either case.
inline bool same_sample_type_name(std::string_view left, std::string_view right) {
  return lower_case(without_unit(left)) == lower_case(without_unit(right));
}

enum class Dimension : uint8_t { time, memory };

struct ScaledUnit {
  Dimension dimension;
  std::string_view symbol;  // "ms", "kB"
  double factor;            // in nanoseconds or bytes
};

// Takes symbols and words in any case: "ms", "nanoseconds", "KB". Nothing for "count" and the like.
std::optional<ScaledUnit> find_scaled_unit(std::string_view name);
// The largest unit in which an amount of nanoseconds or bytes is at least 1.
ScaledUnit fitting_unit(Dimension dimension, double amount);

}  // namespace proflens
