// The blend of benchmarks whose shares of functions overlap the fleet's the most.
#pragma once

#include <vector>

#include "views/cover/selection.h"

namespace proflens {

struct Blend {
  // Of each benchmark: not negative, and adding up to 1. All are 0 if none has any overlap.
  std::vector<double> weights;
  double overlap = 0;    // of the fleet's sum: 0 to 1. The weights maximize it
  double distance = 0;   // Euclidean
  double misplaced = 0;  // the absolute differences over both sides' sum: 0 to 1
  bool exact = true;     // false if only some sets of benchmarks were tried
};

// `fleet` has a share for every item. Uses at most `most` of the candidates.
Blend best_blend(const std::vector<std::vector<Offer>>& benchmarks,
                 const std::vector<double>& fleet, const std::vector<size_t>& candidates,
                 size_t most, double max_steps = exact_search_steps);

}  // namespace proflens
