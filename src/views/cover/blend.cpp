#include "views/cover/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "views/cover/blend_solver.h"

namespace proflens {
namespace {

// Smaller weights and gains are left over from rounding.
constexpr double blend_tolerance = 1e-7;
constexpr size_t additions_tried = 3;

bool overlaps_more(const PartialBlend& a, const PartialBlend& b) {
  return a.overlap > b.overlap * (1 + blend_tolerance);
}

PartialBlend blend_of(BlendSolver& solver, const std::vector<size_t>& allowed) {
  return solver.solve(allowed).value_or(PartialBlend{});
}

PartialBlend without_traces(const PartialBlend& blend) {
  PartialBlend kept{.overlap = blend.overlap};
  for (size_t at = 0; at < blend.members.size(); ++at) {
    if (blend.weights[at] < blend_tolerance) continue;
    kept.members.push_back(blend.members[at]);
    kept.weights.push_back(blend.weights[at]);
  }
  return kept;
}

PartialBlend blend_every_subset(BlendSolver& solver, const std::vector<size_t>& candidates,
                                size_t count) {
  std::vector<uint8_t> chosen(candidates.size());
  std::fill_n(chosen.begin(), count, 1);
  PartialBlend best;
  do {
    std::vector<size_t> members;
    for (size_t at = 0; at < chosen.size(); ++at) {
      if (chosen[at] != 0) members.push_back(candidates[at]);
    }
    if (PartialBlend blend = blend_of(solver, members); overlaps_more(blend, best)) best = blend;
  } while (std::ranges::prev_permutation(chosen).found);
  return best;
}

// Fills the places one by one, and then offers each member's place to others, for up to two rounds.
PartialBlend blend_greedily(BlendSolver& solver, const std::vector<size_t>& candidates,
                            size_t count) {
  PartialBlend best;
  size_t settled = 0;
  for (size_t turn = 0; settled < count && turn < 3 * count; ++turn) {
    PartialBlend rest = best;
    if (rest.members.size() == count) {
      rest.members.erase(rest.members.begin() + static_cast<ptrdiff_t>(turn % count));
      rest.weights.erase(rest.weights.begin() + static_cast<ptrdiff_t>(turn % count));
    }
    ++settled;
    for (const size_t addition : solver.best_additions(rest, candidates, additions_tried)) {
      if (std::ranges::count(best.members, addition) > 0) continue;
      std::vector<size_t> allowed = rest.members;
      allowed.push_back(addition);
      const PartialBlend blend = blend_of(solver, allowed);
      if (!overlaps_more(blend, best)) continue;
      best = without_traces(blend);
      settled = 0;
    }
  }
  return best;
}

// Roughly: the solver takes two edges a member, and passes over their items five times on each.
double steps_to_blend(const BlendSolver& solver, const std::vector<size_t>& candidates,
                      size_t count) {
  double items = 0;
  for (const size_t candidate : candidates)
    items += static_cast<double>(solver.items_of(candidate));
  const auto members = static_cast<double>(count);
  return 10 * members * members * (100 + (items / static_cast<double>(candidates.size())));
}

void measure_blend(Blend& blend, const std::vector<std::vector<Offer>>& benchmarks,
                   const std::vector<double>& fleet) {
  std::vector<double> shares(fleet.size());
  for (size_t at = 0; at < benchmarks.size(); ++at) {
    for (const auto& [item, value] : benchmarks[at]) shares[item] += blend.weights[at] * value;
  }
  for (size_t item = 0; item < fleet.size(); ++item) {
    const double gap = shares[item] - fleet[item];
    blend.overlap += std::min(shares[item], fleet[item]);
    blend.distance += gap * gap;
    blend.misplaced += std::abs(gap);
  }
  const double fleet_sum = std::reduce(fleet.begin(), fleet.end());
  blend.distance = std::sqrt(blend.distance);
  if (fleet_sum <= 0) return;
  blend.overlap /= fleet_sum;
  blend.misplaced /= fleet_sum + std::reduce(shares.begin(), shares.end());
}

}  // namespace

Blend best_blend(const std::vector<std::vector<Offer>>& benchmarks,
                 const std::vector<double>& fleet, const std::vector<size_t>& candidates,
                 size_t most, double max_steps) {
  most = std::min(most, candidates.size());
  BlendSolver solver(benchmarks, fleet);
  Blend blend{.weights = std::vector<double>(benchmarks.size())};
  // The best blend of all may have few enough members, though there are more on the way to it.
  std::optional<PartialBlend> best = solver.solve(candidates, (2 * most) + 2);
  if (!best || without_traces(*best).members.size() > most) {
    blend.exact =
        count_subsets(candidates.size(), most) * steps_to_blend(solver, candidates, most) <=
        max_steps;
    best = blend.exact ? blend_every_subset(solver, candidates, most)
                       : blend_greedily(solver, candidates, most);
  }
  const auto [members, weights, overlap] = without_traces(*best);
  const double sum = std::reduce(weights.begin(), weights.end());
  for (size_t at = 0; at < members.size(); ++at) blend.weights[members[at]] = weights[at] / sum;
  measure_blend(blend, benchmarks, fleet);
  return blend;
}

}  // namespace proflens
