// The units of time and memory that pprof converts between.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace proflens {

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
