#pragma once

#include <optional>
#include <string_view>

#include "model/profile.h"

namespace proflens {

// A measure that holds the weights of two others without rounding, and what to multiply each by.
struct CommonMeasure {
  Measure measure;
  int64_t first_factor = 1;
  int64_t second_factor = 1;
};

// Nothing unless both count the same thing. Times go to nanoseconds if their units differ, and
// sizes to bytes.
std::optional<CommonMeasure> common_measure(const Measure& first, const Measure& second);
// The same, for weights that must be added: the Error names both files.
CommonMeasure require_common_measure(const Measure& first, std::string_view first_file,
                                     const Measure& second, std::string_view second_file);

void scale_weights(Profile& profile, MeasureId measure, int64_t factor);

// Calls perf's "period" what it counts, as pprof files do: "cpu" in nanoseconds, or "cycles".
// For a profile of one event.
void name_period_after_event(Profile& profile);

}  // namespace proflens
