#pragma once

#include <optional>
#include <string_view>

#include "model/profile.h"

namespace proflens {

// A sample type that holds the weights of two others without rounding, and what to multiply each
// by.
struct CommonSampleType {
  SampleType sample_type;
  int64_t first_factor = 1;
  int64_t second_factor = 1;
};

// Nothing unless both count the same thing. Times go to nanoseconds if their units differ, and
// sizes to bytes.
std::optional<CommonSampleType> common_sample_type(const SampleType& first,
                                                   const SampleType& second);
// The same, for weights that must be added: the Error names both files.
CommonSampleType require_common_sample_type(const SampleType& first, std::string_view first_file,
                                            const SampleType& second, std::string_view second_file);

void scale_weights(Profile& profile, SampleTypeId sample_type, int64_t factor);

// Calls perf's "period" what it counts, as pprof files do: "cpu" in nanoseconds, or "cycles".
// For a profile of one event.
void name_period_after_event(Profile& profile);

}  // namespace proflens
