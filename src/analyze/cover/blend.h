// The blend of benchmarks whose shares of functions are closest to the fleet's.
#pragma once

#include <vector>

#include "analyze/cover/selection.h"

namespace proflens {

struct Blend {
  std::vector<double> weights;  // of each benchmark: not negative, and adding up to 1
  double distance = 0;          // Euclidean, which is what the weights minimize
  double misplaced = 0;         // the absolute differences over both sides' sum: 0 to 1
  bool exact = true;            // false if only some sets of benchmarks were tried
};

// `fleet` has a share for every item. Uses at most `most` of the candidates.
Blend best_blend(const std::vector<std::vector<Offer>>& benchmarks,
                 const std::vector<double>& fleet, const std::vector<size_t>& candidates,
                 size_t most, double most_steps = exact_search_steps);

}  // namespace proflens
