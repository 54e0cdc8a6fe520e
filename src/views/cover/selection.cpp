#include "views/cover/selection.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace proflens {
namespace {

using Members = std::vector<size_t>;

constexpr double nothing_offered = -std::numeric_limits<double>::infinity();
constexpr size_t max_swap_rounds = 100;
// The search for the cheapest set recurses once for each benchmark.
constexpr size_t max_exact_candidates = 1000;

// Sums in different orders differ in their last bits.
bool clearly_above(double a, double b) { return a - b > 1e-12 * (std::abs(a) + std::abs(b)); }

Members all_members(const SelectionProblem& problem) {
  Members members(problem.offers.size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

// A set that grows and shrinks like a stack.
class MemberStack {
 public:
  explicit MemberStack(const SelectionProblem& problem)
      : problem_(problem), best_(problem.items, nothing_offered) {}

  const Members& members() const { return members_; }
  double value() const { return levels_.back().value; }
  double cost() const { return levels_.back().cost; }
  bool has(uint32_t item) const { return best_[item] != nothing_offered; }
  // 0 if it has none.
  double value_of(uint32_t item) const { return std::max(best_[item], 0.0); }

  double gain(size_t member) const {
    double gain = 0;
    for (const auto& [item, value] : problem_.offers[member]) {
      if (value > best_[item]) gain += has(item) ? value - best_[item] : value;
    }
    return gain;
  }
  void push(size_t member) {
    levels_.push_back({value() + gain(member), cost() + problem_.costs[member], replaced_.size()});
    members_.push_back(member);
    for (const auto& [item, value] : problem_.offers[member]) {
      if (value <= best_[item]) continue;
      replaced_.push_back({item, best_[item]});
      best_[item] = value;
    }
  }
  void pop() {
    for (; replaced_.size() > levels_.back().replaced; replaced_.pop_back()) {
      best_[replaced_.back().item] = replaced_.back().value;
    }
    levels_.pop_back();
    members_.pop_back();
  }
  void assign(const Members& members, size_t except = SIZE_MAX) {
    while (!members_.empty()) pop();
    for (const size_t member : members) {
      if (member != except) push(member);
    }
  }

 private:
  struct Level {
    double value = 0;
    double cost = 0;
    size_t replaced = 0;
  };
  const SelectionProblem& problem_;
  std::vector<double> best_;
  std::vector<Offer> replaced_;
  std::vector<Level> levels_{1};
  Members members_;
};

// Without negative values a gain only shrinks, so an old one is a bound that rarely needs renewing.
Members add_greedily(const SelectionProblem& problem, Members candidates, size_t count,
                     bool per_cost, double enough) {
  constexpr double unknown = std::numeric_limits<double>::infinity();
  const bool gains_shrink = std::ranges::all_of(problem.offers, [](const auto& offers) {
    return std::ranges::all_of(offers, [](const Offer& offer) { return offer.value >= 0; });
  });
  MemberStack set(problem);
  std::vector<double> bounds(problem.offers.size(), unknown);
  std::vector<size_t> renewed_at(problem.offers.size(), SIZE_MAX);
  while (set.members().size() < count && !candidates.empty() && set.value() < enough) {
    const auto best = std::ranges::max_element(candidates, {}, [&](size_t c) { return bounds[c]; });
    if (std::exchange(renewed_at[*best], set.members().size()) != set.members().size()) {
      bounds[*best] = set.gain(*best) / (per_cost ? problem.costs[*best] : 1);
      continue;
    }
    set.push(*best);
    candidates.erase(best);
    if (!gains_shrink) std::ranges::fill(bounds, unknown);
  }
  return set.members();
}

// Offers each member's place to every other benchmark, until no swap is taken.
// `merit` rates a set by its value and cost.
template <class Merit>
void improve_by_swaps(const SelectionProblem& problem, Members& members, const Merit& merit) {
  MemberStack rest(problem);
  size_t settled = 0;
  for (size_t turn = 0; settled < members.size() && turn < max_swap_rounds * members.size();
       ++turn) {
    size_t& place = members[turn % members.size()];
    rest.assign(members, place);
    const auto merit_with = [&](size_t candidate) {
      return merit(rest.value() + rest.gain(candidate), rest.cost() + problem.costs[candidate]);
    };
    double best = merit_with(place);
    ++settled;
    for (size_t candidate = 0; candidate < problem.offers.size(); ++candidate) {
      if (std::ranges::count(members, candidate) > 0) continue;
      if (const double offered = merit_with(candidate); clearly_above(offered, best)) {
        best = offered;
        place = candidate;
        settled = 1;
      }
    }
  }
}

// Drops the members that the target can do without, the dearest first.
void drop_needless(const SelectionProblem& problem, Members& members, double target) {
  Members dearest = members;
  std::ranges::stable_sort(dearest, std::greater{}, [&](size_t m) { return problem.costs[m]; });
  MemberStack rest(problem);
  for (const size_t member : dearest) {
    rest.assign(members, member);
    if (rest.value() >= target) std::erase(members, member);
  }
}

struct BestSet {
  Members members;
  double value;
  double cost;
};

void search_best(const SelectionProblem& problem, MemberStack& set, size_t next, size_t missing,
                 BestSet& best) {
  for (size_t member = next; member + missing <= problem.offers.size(); ++member) {
    if (missing > 1) {
      set.push(member);
      search_best(problem, set, member + 1, missing - 1, best);
      set.pop();
      continue;
    }
    const double value = set.value() + set.gain(member);
    const double cost = set.cost() + problem.costs[member];
    if (best.members.empty() || clearly_above(value, best.value) ||
        (!clearly_above(best.value, value) && clearly_above(best.cost, cost))) {
      best = {set.members(), value, cost};
      best.members.push_back(member);
    }
  }
}

// Branch and bound: takes or skips each benchmark in turn, and gives up a branch that costs too
// much or has skipped the last holders of too much value.
class CheapestSearch {
 public:
  CheapestSearch(const SelectionProblem& problem, double target, double steps, BestSet start)
      : problem_(problem),
        set_(problem),
        order_(greedy_order(problem, all_members(problem), SIZE_MAX)),
        last_held_(order_.size()),
        target_(target),
        steps_left_(steps),
        best_(std::move(start)) {
    for (size_t at = order_.size(); at-- > 0;) {
      for (const Offer& offer : problem.offers[order_[at]]) {
        const double later = set_.value_of(offer.item);
        if (offer.value > later) last_held_[at].push_back({offer.item, offer.value, later});
      }
      set_.push(order_[at]);
    }
    const double reachable = set_.value();
    set_.assign({});
    search(0, reachable);
  }

  Selection result() const { return {best_.members, steps_left_ >= 0}; }

 private:
  // An offer that no later benchmark matches, and the best of theirs.
  struct LastOffer {
    uint32_t item;
    double value;
    double later;
  };

  void search(size_t next, double reachable) {
    if (set_.value() >= target_) {
      if (clearly_above(best_.cost, set_.cost()) || clearly_above(set_.value(), best_.value)) {
        best_ = {set_.members(), set_.value(), set_.cost()};
      }
      return;
    }
    for (size_t at = next; at < order_.size() && !clearly_above(target_, reachable); ++at) {
      if (steps_left_ < 0) return;
      const size_t member = order_[at];
      steps_left_ -= static_cast<double>(1 + last_held_[at].size());
      if (!clearly_above(set_.cost() + problem_.costs[member], best_.cost)) {
        steps_left_ -= static_cast<double>(10 + (3 * problem_.offers[member].size()));
        const double before = set_.value();
        set_.push(member);
        if (set_.value() > before) search(at + 1, reachable);
        set_.pop();
      }
      for (const auto& [item, value, later] : last_held_[at]) {
        reachable -= std::max(value - std::max(set_.value_of(item), later), 0.0);
      }
    }
  }

  const SelectionProblem& problem_;
  MemberStack set_;
  Members order_;
  std::vector<std::vector<LastOffer>> last_held_;
  double target_;
  double steps_left_;
  BestSet best_;
};

}  // namespace

double count_subsets(size_t of, size_t size) {
  double count = 1;
  for (size_t taken = 0; taken < std::min(size, of - size); ++taken) {
    count *= static_cast<double>(of - taken) / static_cast<double>(taken + 1);
  }
  return count;
}

double value_of_set(const SelectionProblem& problem, const std::vector<size_t>& members) {
  MemberStack set(problem);
  set.assign(members);
  return set.value();
}

std::vector<double> values_so_far(const SelectionProblem& problem,
                                  const std::vector<size_t>& order) {
  MemberStack set(problem);
  std::vector<double> values;
  for (const size_t member : order) {
    set.push(member);
    values.push_back(set.value());
  }
  return values;
}

std::vector<size_t> greedy_order(const SelectionProblem& problem, std::vector<size_t> candidates,
                                 size_t count) {
  return add_greedily(problem, std::move(candidates), count, false, -nothing_offered);
}

Selection select_best(const SelectionProblem& problem, size_t count, double max_steps) {
  const size_t candidates = problem.offers.size();
  if (count >= candidates) return {all_members(problem), true};
  double offers = 0;
  for (const auto& list : problem.offers) offers += static_cast<double>(list.size() + 10);
  // The search tree has as many nodes as there are subsets of one more candidate.
  if (count_subsets(candidates + 1, count) * offers / static_cast<double>(candidates) <=
      max_steps) {
    MemberStack set(problem);
    BestSet best{};
    search_best(problem, set, 0, count, best);
    return {best.members, true};
  }
  Members members = greedy_order(problem, all_members(problem), count);
  improve_by_swaps(problem, members, [](double value, double) { return value; });
  std::ranges::sort(members);
  return {members, false};
}

Selection select_cheapest(const SelectionProblem& problem, double target, double max_steps) {
  target *= 1 - 1e-12;
  Members members = add_greedily(problem, all_members(problem), SIZE_MAX, true, target);
  drop_needless(problem, members, target);
  // More value at no more cost may free a member, and then a cheaper one may do.
  const auto cost_of_members = [&] {
    return std::accumulate(members.begin(), members.end(), 0.0,
                           [&](double sum, size_t member) { return sum + problem.costs[member]; });
  };
  const double budget = cost_of_members();
  improve_by_swaps(problem, members, [&](double value, double cost) {
    return clearly_above(cost, budget) ? 0 : value;
  });
  drop_needless(problem, members, target);
  improve_by_swaps(problem, members,
                   [&](double value, double cost) { return value >= target ? 1 / cost : 0; });

  Selection selection{members, false};
  if (problem.offers.size() <= max_exact_candidates) {
    const BestSet start{members, value_of_set(problem, members), cost_of_members()};
    selection = CheapestSearch(problem, target, max_steps, start).result();
  }
  std::ranges::sort(selection.members);
  return selection;
}

}  // namespace proflens
