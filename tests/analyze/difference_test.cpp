#include "analyze/diff/difference.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace proflens {
namespace {

constexpr int simulated_trials = 200;
constexpr int simulated_functions = 20;

struct SimulatedSide {
  size_t runs = 1;
  Weight period = 250'000;
  double hot_factor = 1;
};

// Function k takes 2 / k^2 seconds. `noise` varies each run as a whole, and each function in it.
std::vector<ProfiledRun> simulate_runs(const SimulatedSide& side, double noise,
                                       std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::vector<ProfiledRun> runs(side.runs);
  for (ProfiledRun& run : runs) {
    run.weights = {.measure = {"cpu", "nanoseconds"}, .has_self = true};
    run.period = static_cast<double>(side.period);
    const double load = std::exp(noise * normal(random));
    for (int k = 1; k <= simulated_functions; ++k) {
      const double time =
          2e9 / (k * k) * load * std::exp(noise * normal(random)) * (k == 1 ? side.hot_factor : 1);
      const Weight self =
          std::poisson_distribution<Weight>(time / run.period)(random) * side.period;
      run.weights.entries.add(
          {.name = run.weights.strings.intern(std::to_string(k)), .self = self});
      run.weights.total += self;
    }
  }
  return runs;
}

// With a threshold of 0, significance alone decides.
double gate_rate(const SimulatedSide& before, const SimulatedSide& after, double noise) {
  std::mt19937 random(1);
  double fired = 0;
  for (int trial = 0; trial < simulated_trials; ++trial) {
    const auto first = simulate_runs(before, noise, random);
    const auto second = simulate_runs(after, noise, random);
    if (compare_runs(first, second, {.fail_above = 0}).fails_gate()) ++fired;
  }
  return fired / simulated_trials;
}

TEST(Gate, RarelyFiresOnUnchangedSingleRuns) {
  EXPECT_LE(gate_rate({}, {}, 0), 0.05);
  EXPECT_LE(gate_rate({.period = 20'000'000}, {}, 0), 0.05);
  EXPECT_LE(gate_rate({}, {.period = 20'000'000}, 0), 0.05);
}

TEST(Gate, RarelyFiresOnUnchangedNoisyRuns) {
  EXPECT_LE(gate_rate({.runs = 5}, {.runs = 5}, 0.05), 0.05);
  EXPECT_LE(gate_rate({.runs = 8}, {.runs = 2}, 0.05), 0.05);
  EXPECT_LE(gate_rate({.runs = 5}, {.runs = 1}, 0.05), 0.05);
}

TEST(Gate, FiresOnATenthMoreInTheHotFunction) {
  EXPECT_GE(gate_rate({}, {.hot_factor = 1.1}, 0), 0.95);
  EXPECT_GE(gate_rate({.runs = 5}, {.runs = 5, .hot_factor = 1.1}, 0.01), 0.95);
}

}  // namespace
}  // namespace proflens
