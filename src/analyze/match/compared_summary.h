#pragma once

#include <optional>

#include "model/summarize.h"

namespace proflens {

// As summarize(), but it claims no inclusive weights for an input that has no stacks.
Summary summarize_to_compare(const Profile& profile, Granularity granularity, bool with_calls,
                             unsigned jobs);

// The measure that counts samples in whole numbers, if the profile has one.
std::optional<MeasureId> whole_sample_measure(const Profile& profile);

}  // namespace proflens
