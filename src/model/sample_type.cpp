#include "model/sample_type.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace proflens {
namespace {

struct SpelledUnit {
  ScaledUnit unit;
  std::array<std::string_view, 3> spellings;  // lower case and singular
};

// Ascending within each dimension.
constexpr std::array<SpelledUnit, 11> spelled_units{{
    {{Dimension::time, "ns", 1}, {"ns", "nanosecond"}},
    {{Dimension::time, "us", 1e3}, {"us", "microsecond"}},
    {{Dimension::time, "ms", 1e6}, {"ms", "millisecond"}},
    {{Dimension::time, "s", 1e9}, {"s", "sec", "second"}},
    {{Dimension::time, "hrs", 3600e9}, {"hr", "hour"}},
    {{Dimension::memory, "B", 1}, {"b", "byte"}},
    {{Dimension::memory, "kB", 0x1p10}, {"kb", "kbyte", "kilobyte"}},
    {{Dimension::memory, "MB", 0x1p20}, {"mb", "mbyte", "megabyte"}},
    {{Dimension::memory, "GB", 0x1p30}, {"gb", "gbyte", "gigabyte"}},
    {{Dimension::memory, "TB", 0x1p40}, {"tb", "tbyte", "terabyte"}},
    {{Dimension::memory, "PB", 0x1p50}, {"pb", "pbyte", "petabyte"}},
}};

}  // namespace

std::optional<ScaledUnit> find_scaled_unit(std::string_view name) {
  if (name.empty()) return std::nullopt;
  std::string word = lower_case(name);
  if (word.size() > 2 && word.ends_with('s')) word.pop_back();
  for (const auto& [unit, spellings] : spelled_units) {
    if (std::ranges::find(spellings, word) != spellings.end()) return unit;
  }
  return std::nullopt;
}

ScaledUnit fitting_unit(Dimension dimension, double amount) {
  std::optional<ScaledUnit> best;
  for (const auto& [unit, spellings] : spelled_units) {
    if (unit.dimension == dimension && (!best || std::abs(amount) >= unit.factor)) best = unit;
  }
  return *best;
}

}  // namespace proflens
