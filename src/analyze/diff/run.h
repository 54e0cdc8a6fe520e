#pragma once

#include <optional>
#include <string>

#include "model/summary.h"

namespace proflens {

// One input of `diff`, with the key rules applied.
struct ProfiledRun {
  Summary weights;
  // The same functions with counts of samples, where the input has those besides its weights.
  std::optional<Summary> samples;
  // Otherwise, what one sample weighs, in the unit of `weights`.
  double period = 1;
  std::optional<double> work;  // iterations or the like, to divide weights by
};

}  // namespace proflens
