// A linear program, solved by a simplex method on the weights alone, as Barrodale and Roberts fit
// least absolute deviations. At a vertex, k members have weights, and k equations fix them: they
// add up to 1, and k - 1 items are held at exactly the fleet's share. An edge frees one of those
// items or admits one benchmark, and is followed past other items' shares while the overlap grows.
#include "views/cover/blend_solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace proflens {
namespace {

using Equations = std::vector<std::vector<double>>;

constexpr double min_slope = 1e-11;
// The fleet's shares are raised by up to this part, so that no two items reach theirs at once.
constexpr double share_jitter = 1e-9;

// Gauss and Jordan's method, in place. False if the matrix is singular.
bool invert(Equations& matrix) {
  const size_t size = matrix.size();
  std::vector<size_t> swapped_with(size);
  for (size_t column = 0; column < size; ++column) {
    const auto largest =
        std::ranges::max_element(matrix.begin() + static_cast<ptrdiff_t>(column), matrix.end(), {},
                                 [&](const auto& row) { return std::abs(row[column]); });
    swapped_with[column] = largest - matrix.begin();
    std::swap(*largest, matrix[column]);
    std::vector<double>& pivot_row = matrix[column];
    const double pivot = std::exchange(pivot_row[column], 1);
    if (pivot == 0) return false;
    for (double& value : pivot_row) value /= pivot;
    for (std::vector<double>& row : matrix) {
      if (&row == &pivot_row || row[column] == 0) continue;
      const double factor = std::exchange(row[column], 0);
      for (size_t at = 0; at < size; ++at) row[at] -= factor * pivot_row[at];
    }
  }
  for (size_t column = size; column-- > 0;) {
    for (std::vector<double>& row : matrix) std::swap(row[column], row[swapped_with[column]]);
  }
  return true;
}

}  // namespace

struct BlendSolver::Edge {
  double slope = 0;  // of the overlap
  std::optional<size_t> admitted;
  size_t freed_row = 0;
  std::vector<double> rates;  // of the members' weights, and last the admitted one's
};

BlendSolver::BlendSolver(const std::vector<std::vector<Offer>>& benchmarks,
                         const std::vector<double>& fleet) {
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): results must repeat
  items_.reserve(fleet.size());
  for (const double share : fleet) {
    const double jitter = share_jitter * static_cast<double>(random()) / std::minstd_rand::max();
    items_.push_back({.share = share * (1 + jitter)});
  }
  for (const std::vector<Offer>& offers : benchmarks) {
    std::vector<Offer>& ratios = ratios_.emplace_back();
    for (const auto& [item, share] : offers) {
      if (share > 0 && fleet[item] > 0) ratios.push_back({item, share / items_[item].share});
    }
  }
}

void BlendSolver::clear_levels() {
  for (const uint32_t item : touched_) items_[item].level = items_[item].rate = 0;
  touched_.clear();
}

void BlendSolver::set_levels(const PartialBlend& blend) {
  clear_levels();
  for (size_t at = 0; at < blend.members.size(); ++at) {
    // Above 0, so that a level tells whether an item has been touched.
    const double weight = std::max(blend.weights[at], 1e-100);
    for (const auto& [item, ratio] : ratios_[blend.members[at]]) {
      if (items_[item].level == 0) touched_.push_back(item);
      items_[item].level += weight * ratio;
    }
  }
}

double BlendSolver::measure_overlap() const {
  double sum = 0;
  for (const uint32_t item : touched_)
    sum += items_[item].share * std::min(items_[item].level, 1.0);
  return sum;
}

std::vector<size_t> BlendSolver::best_additions(const PartialBlend& blend,
                                                std::vector<size_t> candidates, size_t count) {
  set_levels(blend);
  std::vector<double> offered(ratios_.size());
  for (const size_t candidate : candidates) {
    if (std::ranges::count(blend.members, candidate) > 0) continue;
    for (const auto& [item, ratio] : ratios_[candidate]) {
      offered[candidate] += items_[item].share * std::clamp(1 - items_[item].level, 0.0, ratio);
    }
  }
  std::erase_if(candidates, [&](size_t candidate) { return offered[candidate] == 0; });
  std::ranges::stable_sort(candidates, std::greater{}, [&](size_t at) { return offered[at]; });
  candidates.resize(std::min(count, candidates.size()));
  return candidates;
}

// Works out the weights, levels and overlap from the members and the held items.
bool BlendSolver::place_vertex(PartialBlend& blend) {
  const size_t size = blend.members.size();
  for (size_t at = 0; at < held_.size(); ++at)
    items_[held_[at]].row = static_cast<uint32_t>(at + 1);
  inverse_.assign(size, std::vector<double>(size));
  for (size_t member = 0; member < size; ++member) {
    for (const auto& [item, ratio] : ratios_[blend.members[member]]) {
      inverse_[items_[item].row][member] = ratio;
    }
    inverse_[0][member] = 1;
  }
  if (!invert(inverse_)) return false;
  blend.weights.clear();
  for (const auto& row : inverse_) blend.weights.push_back(std::reduce(row.begin(), row.end()));
  set_levels(blend);
  blend.overlap = measure_overlap();
  return true;
}

// What a unit of its weight adds: all of an item that is short, and nothing of one in excess.
double BlendSolver::worth_of(size_t benchmark, const std::vector<double>& held_prices) const {
  double worth = 0;
  for (const auto& [index, ratio] : ratios_[benchmark]) {
    const Item& item = items_[index];
    const double price = item.level < 1 ? item.share : 0;
    worth += ratio * (item.row > 0 ? held_prices[item.row] : price);
  }
  return worth;
}

BlendSolver::Edge BlendSolver::steepest_edge(const PartialBlend& blend,
                                             const std::vector<size_t>& allowed) const {
  const size_t size = blend.members.size();
  // The prices at which all members are worth the same, which is then -prices[0].
  const std::vector<double> no_prices(size);
  std::vector<double> prices(size);
  std::vector<double> lengths(size);
  for (size_t member = 0; member < size; ++member) {
    const double worth = worth_of(blend.members[member], no_prices);
    for (size_t row = 0; row < size; ++row) {
      prices[row] -= worth * inverse_[member][row];
      lengths[row] += std::abs(inverse_[member][row]);
    }
  }
  Edge best;
  double steepest = min_slope;  // for each unit of weight that moves
  for (size_t row = 1; row < size; ++row) {
    const double slope = std::max(-prices[row], prices[row] - items_[held_[row - 1]].share);
    if (slope / lengths[row] <= steepest) continue;
    steepest = slope / lengths[row];
    best = {.slope = slope, .freed_row = row};
  }
  for (const size_t candidate : allowed) {
    if (ratios_[candidate].empty() || std::ranges::count(blend.members, candidate) > 0) continue;
    const double slope = worth_of(candidate, prices) + prices[0];
    if (slope / 2 <= steepest) continue;
    steepest = slope / 2;
    best = {.slope = slope, .admitted = candidate};
  }

  std::vector<double> changes(size);  // that the members' part of each equation must make
  if (best.admitted) {
    for (const auto& [item, ratio] : ratios_[*best.admitted]) changes[items_[item].row] = -ratio;
    changes[0] = -1;
  } else {
    changes[best.freed_row] = prices[best.freed_row] < 0 ? 1 : -1;
  }
  for (const auto& row : inverse_) {
    best.rates.push_back(std::inner_product(row.begin(), row.end(), changes.begin(), 0.0));
  }
  if (best.admitted) best.rates.push_back(1);
  return best;
}

// To where the overlap stops growing, and an item is held; or to where a member has no weight.
void BlendSolver::follow(const Edge& edge, PartialBlend& blend) {
  double reach = HUGE_VAL;
  size_t leaving = 0;
  for (size_t at = 0; at < blend.members.size(); ++at) {
    if (edge.rates[at] >= 0 || blend.weights[at] / -edge.rates[at] >= reach) continue;
    reach = blend.weights[at] / -edge.rates[at];
    leaving = at;
  }
  if (edge.admitted) blend.members.push_back(*edge.admitted);
  for (size_t at = 0; at < blend.members.size(); ++at) {
    for (const auto& [item, ratio] : ratios_[blend.members[at]]) {
      if (items_[item].level == 0) touched_.push_back(item);  // only the admitted one has it
      items_[item].rate += edge.rates[at] * ratio;
    }
  }
  std::vector<std::pair<double, uint32_t>> crossings;
  for (const uint32_t index : touched_) {
    const Item& item = items_[index];
    if (item.row > 0 || item.rate == 0 || (item.level < 1) != (item.rate > 0)) continue;
    const double distance = (1 - item.level) / item.rate;
    if (distance < reach) crossings.emplace_back(distance, index);
  }
  if (!edge.admitted) {
    items_[held_[edge.freed_row - 1]].row = 0;
    held_.erase(held_.begin() + static_cast<ptrdiff_t>(edge.freed_row - 1));
  }
  std::ranges::make_heap(crossings, std::greater{});
  for (double slope = edge.slope; !crossings.empty(); crossings.pop_back()) {
    std::ranges::pop_heap(crossings, std::greater{});
    const uint32_t item = crossings.back().second;
    slope -= items_[item].share * std::abs(items_[item].rate);
    if (slope > min_slope * edge.slope) continue;
    held_.push_back(item);
    return;
  }
  blend.members.erase(blend.members.begin() + static_cast<ptrdiff_t>(leaving));
}

std::optional<PartialBlend> BlendSolver::solve(const std::vector<size_t>& allowed, size_t most) {
  for (const uint32_t item : held_) items_[item].row = 0;
  held_.clear();
  PartialBlend blend{.members = best_additions({}, allowed, 1)};
  PartialBlend best;
  // Gains as small as the jitter may be rounding, which could go round in circles.
  size_t idle_steps = 0;
  while (!blend.members.empty() && idle_steps < 20 + (4 * blend.members.size()) &&
         place_vertex(blend)) {
    idle_steps = blend.overlap > best.overlap * (1 + (share_jitter / 100)) ? 0 : idle_steps + 1;
    if (blend.overlap > best.overlap) best = blend;
    if (blend.members.size() > most) return std::nullopt;
    const Edge edge = steepest_edge(blend, allowed);
    if (edge.slope == 0) break;
    follow(edge, blend);
  }
  return best;
}

}  // namespace proflens
