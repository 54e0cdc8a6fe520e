// Whether the weights of two profiles can be set against each other.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/sample_type.h"

namespace proflens {

// What a sample type counts, in words that are equal for times in any unit, for sizes in any unit,
// and for counts of one event whatever its modifiers.
std::string quantity_of(const SampleType& sample_type);

// What each counts, if their weights do not compare.
std::optional<std::array<std::string, 2>> unlike_quantities(const SampleType& a,
                                                            const SampleType& b);

}  // namespace proflens
