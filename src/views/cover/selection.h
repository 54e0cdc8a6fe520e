// Choosing benchmarks. Each offers values for some items, and a set is worth the sum, over the
// items that it has, of the best value offered. With equal values this is maximum coverage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace proflens {

struct Offer {
  uint32_t item;
  double value;
};

struct SelectionProblem {
  size_t items = 0;
  std::vector<std::vector<Offer>> offers;  // of each benchmark, with an item at most once
  std::vector<double> costs;               // of each benchmark, above 0
};

struct Selection {
  std::vector<size_t> members;  // ascending
  bool exact = false;
};

// The steps that an exact search may take: a few tenths of a second.
inline constexpr double exact_search_steps = 2e8;

double count_subsets(size_t of, size_t size);
double value_of_set(const SelectionProblem& problem, const std::vector<size_t>& members);
// Of the first member, the first two, and so on.
std::vector<double> values_so_far(const SelectionProblem& problem,
                                  const std::vector<size_t>& order);

// The first `count` of the candidates, each being the one that adds most to those before it.
std::vector<size_t> greedy_order(const SelectionProblem& problem, std::vector<size_t> candidates,
                                 size_t count);

// The most valuable set of `count`; of equals the cheapest, if the search is exact.
Selection select_best(const SelectionProblem& problem, size_t count,
                      double max_steps = exact_search_steps);
// The cheapest set that is worth `target`, which all together must be. No value is negative.
Selection select_cheapest(const SelectionProblem& problem, double target,
                          double max_steps = exact_search_steps);

}  // namespace proflens
