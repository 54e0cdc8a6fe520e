#include "analyze/cover/selection.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "analyze/cover/blend.h"

namespace proflens {
namespace {

enum class OfferValues : uint8_t { per_item, per_offer, negative };

SelectionProblem random_selection(std::mt19937& random, OfferValues values) {
  std::uniform_real_distribution<double> unit(0.01, 1);
  SelectionProblem problem{.items = 14};
  std::vector<double> weights(problem.items);
  for (double& weight : weights) weight = unit(random);
  for (size_t count = 3 + (random() % 6); count > 0; --count) {
    problem.costs.push_back(static_cast<double>(1 + (random() % 3)));
    auto& offers = problem.offers.emplace_back();
    for (uint32_t item = 0; item < problem.items; ++item) {
      if (random() % 3 != 0) continue;
      const double own = values == OfferValues::negative ? -unit(random) : unit(random);
      offers.push_back({item, values == OfferValues::per_item ? weights[item] : own});
    }
  }
  return problem;
}

unsigned mask_of(const std::vector<size_t>& members) {
  unsigned mask = 0;
  for (const size_t member : members) mask |= 1U << member;
  return mask;
}

double worth_of(const SelectionProblem& problem, unsigned mask) {
  std::map<uint32_t, double> best;
  for (size_t member = 0; member < problem.offers.size(); ++member) {
    if ((mask >> member & 1) == 0) continue;
    for (const auto& [item, value] : problem.offers[member]) {
      double& known = best.try_emplace(item, value).first->second;
      known = std::max(known, value);
    }
  }
  double sum = 0;
  for (const auto& [item, value] : best) sum += value;
  return sum;
}

double price_of(const SelectionProblem& problem, unsigned mask) {
  double sum = 0;
  for (size_t member = 0; member < problem.costs.size(); ++member) {
    if ((mask >> member & 1) != 0) sum += problem.costs[member];
  }
  return sum;
}

TEST(Selection, BestEqualsBruteForce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const SelectionProblem problem = random_selection(random, static_cast<OfferValues>(trial % 3));
    const int count = 1 + static_cast<int>(random() % problem.offers.size());
    double best = -1e9;
    for (unsigned mask = 0; mask < 1U << problem.offers.size(); ++mask) {
      if (std::popcount(mask) == count) best = std::max(best, worth_of(problem, mask));
    }
    const Selection selection = select_best(problem, count);
    EXPECT_TRUE(selection.exact);
    EXPECT_EQ(std::popcount(mask_of(selection.members)), count);
    EXPECT_NEAR(worth_of(problem, mask_of(selection.members)), best, 1e-9);
  }
}

TEST(Selection, NoSwapImprovesAGreedyChoice) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 150; ++trial) {
    const SelectionProblem problem = random_selection(random, static_cast<OfferValues>(trial % 3));
    const Selection selection =
        select_best(problem, 1 + (random() % (problem.offers.size() - 1)), 0);
    EXPECT_FALSE(selection.exact);
    const unsigned chosen = mask_of(selection.members);
    for (unsigned mask = 0; mask < 1U << problem.offers.size(); ++mask) {
      if (std::popcount(mask) != std::popcount(chosen) || std::popcount(mask ^ chosen) != 2)
        continue;
      EXPECT_LE(worth_of(problem, mask), worth_of(problem, chosen) + 1e-9);
    }
  }
}

TEST(Selection, CheapestEqualsBruteForce) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 150; ++trial) {
    const SelectionProblem problem = random_selection(random, OfferValues::per_item);
    const double target = worth_of(problem, ~0U) * (1 + (trial % 10)) / 10;
    double cheapest = 1e9;
    for (unsigned mask = 0; mask < 1U << problem.offers.size(); ++mask) {
      if (worth_of(problem, mask) < target - 1e-9) continue;
      cheapest = std::min(cheapest, price_of(problem, mask));
    }
    const Selection exact = select_cheapest(problem, target);
    EXPECT_TRUE(exact.exact);
    EXPECT_EQ(price_of(problem, mask_of(exact.members)), cheapest);
    EXPECT_GE(worth_of(problem, mask_of(exact.members)), target - 1e-9);
    const Selection greedy = select_cheapest(problem, target, -1);
    EXPECT_FALSE(greedy.exact);
    EXPECT_GE(worth_of(problem, mask_of(greedy.members)), target - 1e-9);
  }
}

std::vector<size_t> everyone_in(const SelectionProblem& problem) {
  std::vector<size_t> members(problem.offers.size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

std::vector<double> blended(const SelectionProblem& problem, const std::vector<double>& weights) {
  std::vector<double> shares(problem.items);
  for (size_t member = 0; member < weights.size(); ++member) {
    for (const auto& [item, value] : problem.offers[member])
      shares[item] += weights[member] * value;
  }
  return shares;
}

TEST(Blend, FindsAFleetThatIsABlendDespiteTwins) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    SelectionProblem problem = random_selection(random, OfferValues::per_offer);
    problem.offers.push_back(problem.offers[0]);
    const std::vector<double> fleet = blended(problem, {0.5, 0.3, 0.2});
    for (const size_t most : {size_t{3}, problem.offers.size()}) {
      EXPECT_NEAR(best_blend(problem.offers, fleet, everyone_in(problem), most).distance, 0, 1e-6);
    }
  }
}

// The distance is convex, so a blend is best if no step towards any benchmark shortens it.
TEST(Blend, NoBenchmarkBringsTheBestCloser) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const SelectionProblem problem = random_selection(random, OfferValues::per_offer);
    const auto fleet = blended(random_selection(random, OfferValues::per_offer), {0.5, 0.5});
    const Blend blend = best_blend(problem.offers, fleet, everyone_in(problem), SIZE_MAX);
    EXPECT_NEAR(std::accumulate(blend.weights.begin(), blend.weights.end(), 0.0), 1, 1e-12);
    const std::vector<double> shares = blended(problem, blend.weights);
    for (const size_t member : everyone_in(problem)) {
      EXPECT_GE(blend.weights[member], 0);
      std::vector<double> alone(member + 1);
      alone[member] = 1;
      const std::vector<double> corner = blended(problem, alone);
      double slope = 0;
      for (size_t item = 0; item < problem.items; ++item) {
        slope += (shares[item] - fleet[item]) * (corner[item] - shares[item]);
      }
      EXPECT_GE(slope, -1e-9);
    }
  }
}

TEST(Blend, BestPairEqualsBruteForce) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 50; ++trial) {
    const SelectionProblem problem = random_selection(random, OfferValues::per_offer);
    const auto fleet = blended(random_selection(random, OfferValues::per_offer), {0.5, 0.5});
    const auto all = everyone_in(problem);
    double single = 1e9;
    double pair = 1e9;
    for (const size_t a : all) {
      single = std::min(single, best_blend(problem.offers, fleet, {a}, 1).distance);
      for (size_t b = 0; b < a; ++b) {
        pair = std::min(pair, best_blend(problem.offers, fleet, {a, b}, 2).distance);
      }
    }
    EXPECT_NEAR(best_blend(problem.offers, fleet, all, 2).distance, pair, 1e-9);
    const Blend greedy = best_blend(problem.offers, fleet, all, 2, 0);
    EXPECT_LE(std::ranges::count_if(greedy.weights, [](double weight) { return weight > 0; }), 2);
    EXPECT_LE(greedy.distance, single + 1e-9);
  }
}

}  // namespace
}  // namespace proflens
