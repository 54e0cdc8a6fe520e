#include "views/cover/selection.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "views/cover/blend.h"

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
    const SelectionProblem problem = random_selection(random, static_cast<OfferValues>(trial % 2));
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
      EXPECT_NEAR(best_blend(problem.offers, fleet, everyone_in(problem), most).overlap, 1, 1e-6);
    }
  }
}

double overlap_of_blend(const SelectionProblem& problem, const std::vector<double>& weights,
                        const std::vector<double>& fleet) {
  const std::vector<double> shares = blended(problem, weights);
  double overlap = 0;
  for (size_t item = 0; item < fleet.size(); ++item) overlap += std::min(shares[item], fleet[item]);
  return overlap / std::accumulate(fleet.begin(), fleet.end(), 0.0);
}

// The overlap is concave, so a blend is best if none near it is better.
TEST(Blend, NoBlendNearbyOverlapsMore) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> unit;
  for (int trial = 0; trial < 100; ++trial) {
    const SelectionProblem problem = random_selection(random, OfferValues::per_offer);
    const auto fleet = blended(random_selection(random, OfferValues::per_offer), {0.3, 0.3, 0.4});
    const Blend blend = best_blend(problem.offers, fleet, everyone_in(problem), SIZE_MAX);
    EXPECT_NEAR(std::accumulate(blend.weights.begin(), blend.weights.end(), 0.0), 1, 1e-12);
    EXPECT_GE(std::ranges::min(blend.weights), 0);
    EXPECT_NEAR(blend.overlap, overlap_of_blend(problem, blend.weights, fleet), 1e-12);
    for (int step = 0; step < 300; ++step) {
      std::vector<double> other = blend.weights;
      for (double& weight : other) {
        if (random() % 2 == 0) weight = std::max(weight + (0.002 * (unit(random) - 0.5)), 0.0);
      }
      const double sum = std::accumulate(other.begin(), other.end(), 0.0);
      for (double& weight : other) weight /= sum;
      ASSERT_LE(overlap_of_blend(problem, other, fleet), blend.overlap + 1e-7);
    }
  }
}

TEST(Blend, BestPairEqualsBruteForce) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 30; ++trial) {
    const SelectionProblem problem = random_selection(random, OfferValues::per_offer);
    const auto fleet = blended(random_selection(random, OfferValues::per_offer), {0.5, 0.5});
    const auto all = everyone_in(problem);
    double single = 0;
    double pair = 0;
    for (const size_t a : all) {
      for (size_t b = 0; b < a; ++b) {
        for (int part = 0; part <= 200; ++part) {
          std::vector<double> weights(all.size());
          weights[a] = part / 200.0;
          weights[b] = 1 - weights[a];
          const double overlap = overlap_of_blend(problem, weights, fleet);
          pair = std::max(pair, overlap);
          if (part % 200 == 0) single = std::max(single, overlap);
        }
      }
    }
    const double best = best_blend(problem.offers, fleet, all, 2).overlap;
    EXPECT_GE(best, pair - 1e-6);
    EXPECT_LE(best, pair + 0.01);
    const Blend greedy = best_blend(problem.offers, fleet, all, 2, 0);
    EXPECT_LE(std::ranges::count_if(greedy.weights, [](double weight) { return weight > 0; }), 2);
    EXPECT_GE(greedy.overlap, single - 1e-6);
  }
}

}  // namespace
}  // namespace proflens
