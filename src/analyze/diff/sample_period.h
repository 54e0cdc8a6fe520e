#pragma once

#include <span>

#include "base/diagnostics.h"
#include "base/weight.h"
#include "model/measure.h"

namespace proflens {

// What one sample weighs in an input that states neither counts of samples nor a period, in its
// measure's unit, or 0 if its weights do not tell. Those are of its stacks, or else its functions.
// Says what it assumed.
double infer_period(const std::string& file, const Measure& measure,
                    std::span<const Weight> weights, Diagnostics& diagnostics);

}  // namespace proflens
