// With weights w that add up to 1, the squared distance is w'Mw, where M holds the dot products of
// the benchmarks' differences from the fleet. Its minimum is u / sum(u) for the u >= 0 that
// minimizes u'(M + 1)u / 2 - sum(u): non-negative least squares, by Lawson and Hanson's method.
#include "analyze/cover/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace proflens {
namespace {

using BlendMatrix = std::vector<std::vector<double>>;

constexpr double blend_tolerance = 1e-13;
// What one weight costs the solver, in the steps that searches are limited by.
constexpr double steps_per_blend_weight = 300;

BlendMatrix blend_products(const std::vector<std::vector<Offer>>& benchmarks,
                           const std::vector<double>& fleet, const std::vector<size_t>& used) {
  const auto dot = [&](size_t at, const std::vector<double>& shares) {
    double sum = 0;
    for (const auto& [item, value] : benchmarks[used[at]]) sum += value * shares[item];
    return sum;
  };
  const double fleet_square = std::inner_product(fleet.begin(), fleet.end(), fleet.begin(), 0.0);
  BlendMatrix products(used.size(), std::vector<double>(used.size()));
  std::vector<double> with_fleet;
  std::vector<double> shares(fleet.size());
  double largest = 0;
  for (size_t row = 0; row < used.size(); ++row) {
    with_fleet.push_back(dot(row, fleet));
    for (const auto& [item, value] : benchmarks[used[row]]) shares[item] = value;
    for (size_t column = 0; column <= row; ++column) {
      products[row][column] = products[column][row] =
          dot(column, shares) - with_fleet[row] - with_fleet[column] + fleet_square;
    }
    for (const Offer& offer : benchmarks[used[row]]) shares[offer.item] = 0;
    largest = std::max(largest, products[row][row]);
  }
  for (auto& row : products) {
    for (double& product : row) product = (largest > 0 ? product / largest : 0) + 1;
  }
  return products;
}

struct PartialBlend {
  std::vector<size_t> members;
  std::vector<double> amounts;  // u, above 0

  // Grows as the distance shrinks.
  double closeness() const { return std::accumulate(amounts.begin(), amounts.end(), 0.0); }
  bool beats(const PartialBlend& other) const {
    return closeness() > other.closeness() + blend_tolerance;
  }
};

class BlendSolver {
 public:
  explicit BlendSolver(BlendMatrix products) : products_(std::move(products)) {}

  size_t size() const { return products_.size(); }

  // Positive if some of this candidate would bring the blend closer.
  double pull(const PartialBlend& blend, size_t candidate) const {
    double pull = 1;
    for (size_t at = 0; at < blend.members.size(); ++at) {
      pull -= products_[candidate][blend.members[at]] * blend.amounts[at];
    }
    return pull;
  }

  // `blend` is where to start, and the best blend of its own members.
  PartialBlend solve(std::vector<size_t> allowed, PartialBlend blend = {}) const {
    for (size_t step = 30 * allowed.size(); step > 0 && !allowed.empty(); --step) {
      const auto pull_of = [&](size_t candidate) {
        return std::ranges::count(blend.members, candidate) > 0 ? 0 : pull(blend, candidate);
      };
      const auto strongest = std::ranges::max_element(allowed, {}, pull_of);
      if (pull_of(*strongest) <= blend_tolerance) break;
      PartialBlend next = blend;
      next.members.push_back(*strongest);
      next.amounts.push_back(0);
      if (settle(next) && next.closeness() > blend.closeness()) {
        blend = std::move(next);
      } else {
        allowed.erase(strongest);  // a blend of the others, but for rounding
      }
    }
    return blend;
  }

 private:
  // The best amounts of these members, of either sign, by Cholesky's method. Empty if singular.
  std::vector<double> free_amounts(const std::vector<size_t>& members) const {
    const size_t size = members.size();
    std::vector<double> lower(size * size);
    std::vector<double> amounts(size, 1);
    for (size_t row = 0; row < size; ++row) {
      double* const line = &lower[row * size];
      for (size_t column = 0; column <= row; ++column) {
        const double* const above = &lower[column * size];
        const double rest = products_[members[row]][members[column]] -
                            std::inner_product(line, line + column, above, 0.0);
        if (column == row && rest <= blend_tolerance) return {};
        line[column] = column == row ? std::sqrt(rest) : rest / above[column];
      }
      amounts[row] = (1 - std::inner_product(line, line + row, amounts.data(), 0.0)) / line[row];
    }
    for (size_t row = size; row-- > 0;) {
      amounts[row] /= lower[(row * size) + row];
      for (size_t at = 0; at < row; ++at) amounts[at] -= lower[(row * size) + at] * amounts[row];
    }
    return amounts;
  }

  // Moves towards the free amounts, and drops each member that reaches 0 on the way.
  bool settle(PartialBlend& blend) const {
    while (true) {
      const std::vector<double> goal = free_amounts(blend.members);
      if (goal.empty()) return false;
      double step = 1;
      size_t leaving = goal.size();
      for (size_t at = 0; at < goal.size(); ++at) {
        if (goal[at] > 0) continue;
        const double room = blend.amounts[at];
        const double reach = room > 0 ? room / (room - goal[at]) : 0;
        if (reach > step) continue;
        step = reach;
        leaving = at;
      }
      for (size_t at = 0; at < goal.size(); ++at) {
        blend.amounts[at] += step * (goal[at] - blend.amounts[at]);
      }
      if (leaving == goal.size()) return true;
      blend.members.erase(blend.members.begin() + static_cast<ptrdiff_t>(leaving));
      blend.amounts.erase(blend.amounts.begin() + static_cast<ptrdiff_t>(leaving));
    }
  }

  BlendMatrix products_;
};

PartialBlend blend_every_subset(const BlendSolver& solver, size_t count) {
  std::vector<uint8_t> chosen(solver.size());
  std::fill_n(chosen.begin(), count, 1);
  PartialBlend best;
  do {
    std::vector<size_t> members;
    for (size_t at = 0; at < chosen.size(); ++at) {
      if (chosen[at] != 0) members.push_back(at);
    }
    if (PartialBlend blend = solver.solve(members); blend.beats(best)) best = std::move(blend);
  } while (std::ranges::prev_permutation(chosen).found);
  return best;
}

PartialBlend blend_one_more(const BlendSolver& solver, const PartialBlend& start) {
  PartialBlend best = start;
  for (size_t candidate = 0; candidate < solver.size(); ++candidate) {
    if (solver.pull(start, candidate) <= blend_tolerance) continue;
    std::vector<size_t> allowed = start.members;
    allowed.push_back(candidate);
    if (PartialBlend blend = solver.solve(allowed, start); blend.beats(best)) best = blend;
  }
  return best;
}

PartialBlend blend_greedily(const BlendSolver& solver, size_t count) {
  PartialBlend best;
  size_t settled = 0;
  for (size_t turn = 0; settled < count && turn < 100 * count; ++turn) {
    std::vector<size_t> kept = best.members;
    if (kept.size() == count) kept.erase(kept.begin() + static_cast<ptrdiff_t>(settled));
    PartialBlend blend = blend_one_more(solver, solver.solve(kept));
    settled = blend.beats(best) ? 0 : settled + 1;
    if (settled == 0) best = std::move(blend);
  }
  return best;
}

}  // namespace

Blend best_blend(const std::vector<std::vector<Offer>>& benchmarks,
                 const std::vector<double>& fleet, const std::vector<size_t>& candidates,
                 size_t most, double most_steps) {
  const BlendSolver solver(blend_products(benchmarks, fleet, candidates));
  std::vector<size_t> all(candidates.size());
  std::iota(all.begin(), all.end(), 0);
  PartialBlend best = solver.solve(all);

  Blend blend{.weights = std::vector<double>(benchmarks.size())};
  if (best.members.size() > most) {
    const double steps_each = static_cast<double>(all.size()) +
                              (steps_per_blend_weight * static_cast<double>(most)) +
                              std::pow(static_cast<double>(most), 4) / 12;
    blend.exact = count_subsets(all.size(), most) * steps_each <= most_steps;
    best = blend.exact ? blend_every_subset(solver, most) : blend_greedily(solver, most);
  }

  std::vector<double> shares(fleet.size());
  const double sum = best.closeness();
  for (size_t at = 0; at < best.members.size(); ++at) {
    const size_t benchmark = candidates[best.members[at]];
    const double weight = blend.weights[benchmark] = best.amounts[at] / sum;
    for (const auto& [item, value] : benchmarks[benchmark]) shares[item] += weight * value;
  }
  double both_sides = 0;
  for (size_t item = 0; item < fleet.size(); ++item) {
    const double gap = shares[item] - fleet[item];
    blend.distance += gap * gap;
    blend.misplaced += std::abs(gap);
    both_sides += shares[item] + fleet[item];
  }
  blend.distance = std::sqrt(blend.distance);
  if (both_sides > 0) blend.misplaced /= both_sides;
  return blend;
}

}  // namespace proflens
