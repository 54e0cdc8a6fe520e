// The weights, not negative and adding up to 1, that give a blend the most overlap with the fleet:
// the sum over the items of min(the fleet's share, the blend's).
//
//                       f      g      h     overlap
//   fleet              0.5    0.3    0.2
//   benchmark A        1.0     0      0      0.5
//   benchmark B         0     0.6    0.4     0.5
//   0.5 A + 0.5 B      0.5    0.3    0.2     1.0
#pragma once

#include <optional>
#include <vector>

#include "views/cover/selection.h"

namespace proflens {

struct PartialBlend {
  std::vector<size_t> members;
  std::vector<double> weights;  // of each member
  double overlap = 0;
};

class BlendSolver {
 public:
  // `fleet` has a share for every item.
  BlendSolver(const std::vector<std::vector<Offer>>& benchmarks, const std::vector<double>& fleet);

  size_t items_of(size_t benchmark) const { return ratios_[benchmark].size(); }
  // Those that have the most of what the blend lacks, the most first. None has nothing of it.
  std::vector<size_t> best_additions(const PartialBlend& blend, std::vector<size_t> candidates,
                                     size_t count);
  // Gives up once the blend has more than `most` members.
  std::optional<PartialBlend> solve(const std::vector<size_t>& allowed, size_t most = SIZE_MAX);

 private:
  struct Item {
    double share = 0;  // of the fleet
    double level = 0;  // the blend's share over the fleet's
    double rate = 0;   // at which the level changes along an edge
    uint32_t row = 0;  // of its equation, if its level is held at 1
  };
  struct Edge;

  void set_levels(const PartialBlend& blend);
  void clear_levels();
  double measure_overlap() const;
  bool place_vertex(PartialBlend& blend);
  double worth_of(size_t benchmark, const std::vector<double>& held_prices) const;
  Edge steepest_edge(const PartialBlend& blend, const std::vector<size_t>& allowed) const;
  void follow(const Edge& edge, PartialBlend& blend);

  std::vector<std::vector<Offer>> ratios_;  // each benchmark's shares over the fleet's
  std::vector<Item> items_;
  std::vector<uint32_t> touched_;             // the items that have a level
  std::vector<uint32_t> held_;                // in the order of their rows, which begin at 1
  std::vector<std::vector<double>> inverse_;  // of the equations: by member, then by row
};

}  // namespace proflens
