// For formats whose weights are whole numbers: hundredths of a count have the unit "count/100".
#pragma once

#include <string>
#include <string_view>

#include "model/measure.h"

namespace proflens {

inline std::string scaled_unit_text(const Measure& measure) {
  if (measure.decimals <= 0) return measure.unit;
  return measure.unit + "/1" + std::string(static_cast<size_t>(measure.decimals), '0');
}

inline Measure measure_with_scaled_unit(std::string_view name, std::string_view unit) {
  constexpr size_t most_decimals = 18;
  const std::string_view stem = unit.substr(0, unit.find_last_not_of('0') + 1);
  const size_t zeros = unit.size() - stem.size();
  if (zeros == 0 || zeros > most_decimals || !stem.ends_with("/1")) {
    return {std::string(name), std::string(unit)};
  }
  return {std::string(name), std::string(stem.substr(0, stem.size() - 2)), static_cast<int>(zeros)};
}

}  // namespace proflens
