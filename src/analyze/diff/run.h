#pragma once

#include <optional>
#include <string>

#include "base/diagnostics.h"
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
  bool has_inlined_frames = false;
};

// For an input that states neither counts of samples nor a period. Says what it assumed.
double assume_period(const Summary& summary, Diagnostics& diagnostics);

}  // namespace proflens
