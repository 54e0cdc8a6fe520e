#include "views/diff/difference.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "views/diff/sequential.h"
#include "views/diff/text/findings.h"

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
    run.weights = {.sample_type = {"cpu", "nanoseconds"}, .has_self = true};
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

using Runs = std::vector<ProfiledRun>;

struct VerdictRates {
  double passed = 0;
  double failed = 0;
};

// `spoil` changes the runs after.
VerdictRates gate_rates(const SimulatedSide& before, const SimulatedSide& after, double noise,
                        double threshold, const std::function<void(Runs&)>& spoil = {}) {
  std::mt19937 random(1);
  VerdictRates rates;
  for (int trial = 0; trial < simulated_trials; ++trial) {
    const Runs first = simulate_runs(before, noise, random);
    Runs second = simulate_runs(after, noise, random);
    if (spoil) spoil(second);
    const Gate gate = compare_runs(first, second, {.fail_above = threshold}).gate.value_or(Gate{});
    if (gate.verdict == Verdict::passed) rates.passed += 1.0 / simulated_trials;
    if (gate.verdict == Verdict::failed) rates.failed += 1.0 / simulated_trials;
  }
  return rates;
}

std::function<void(Runs&)> scale_first_run(double factor) {
  return [factor](Runs& runs) {
    FlatProfile& weights = runs.front().weights;
    weights.total = 0;
    for (FlatEntry& entry : weights.entries) {
      entry.self = std::llround(static_cast<double>(entry.self) * factor);
      weights.total += entry.self;
    }
  };
}

// With a threshold of 0, significance alone decides.
TEST(Gate, RarelyFailsUnchangedSingleRuns) {
  EXPECT_LE(gate_rates({}, {}, 0, 0).failed, 0.05);
  EXPECT_LE(gate_rates({.period = 20'000'000}, {}, 0, 0).failed, 0.05);
  EXPECT_LE(gate_rates({}, {.period = 20'000'000}, 0, 0).failed, 0.05);
}

TEST(Gate, RarelyFailsUnchangedNoisyRuns) {
  EXPECT_LE(gate_rates({.runs = 3}, {.runs = 3}, 0.1, 0).failed, 0.05);
  EXPECT_LE(gate_rates({.runs = 5}, {.runs = 5}, 0.05, 0).failed, 0.05);
  EXPECT_LE(gate_rates({.runs = 8}, {.runs = 2}, 0.05, 0).failed, 0.05);
  EXPECT_LE(gate_rates({.runs = 5}, {.runs = 1}, 0.05, 0).failed, 0.05);
  EXPECT_LE(gate_rates({.runs = 5}, {.runs = 5}, 0.05, 0, scale_first_run(3)).failed, 0.05);
}

TEST(Gate, PassesUnchangedRunsThatAreSteadyEnough) {
  EXPECT_GE(gate_rates({}, {}, 0, 0.05).passed, 0.95);
  EXPECT_GE(gate_rates({.runs = 5}, {.runs = 5}, 0.01, 0.05).passed, 0.95);
  EXPECT_GE(gate_rates({.runs = 5}, {.runs = 5}, 0.01, 0.05, scale_first_run(0.001)).passed, 0.9);
}

TEST(Gate, FailsATenthMoreInTheHotFunction) {
  EXPECT_GE(gate_rates({}, {.hot_factor = 1.1}, 0, 0.02).failed, 0.95);
  EXPECT_GE(gate_rates({.runs = 5}, {.runs = 5, .hot_factor = 1.1}, 0.01, 0.02).failed, 0.9);
}

// The hot function has 62.7% of the time, so 4% more of it is 2.5% of the total.
TEST(Gate, RarelyPassesARegressionJustAboveTheThreshold) {
  EXPECT_LE(gate_rates({}, {.hot_factor = 1.04}, 0, 0.02).passed, 0.05);
  for (const size_t runs : {2, 3, 5, 10}) {
    for (const double noise : {0.01, 0.1}) {
      const auto rates = gate_rates({runs}, {.runs = runs, .hot_factor = 1.04}, noise, 0.02);
      EXPECT_LE(rates.passed, 0.06) << runs << " runs, noise " << noise;
    }
  }
}

TEST(Gate, AnOddRunDoesNotHideARegression) {
  for (const double factor : {0.0, 0.001, 0.5, 3.0}) {
    const auto rates = gate_rates({.runs = 5}, {.runs = 5, .hot_factor = 1.8}, 0.02, 0.02,
                                  scale_first_run(factor));
    EXPECT_GE(rates.failed, 0.95) << factor;
    EXPECT_EQ(rates.passed, 0) << factor;
  }
}

TEST(Gate, RarelyFailsWeightThatMoved) {
  const auto rename = [](Runs& runs) {
    for (ProfiledRun& run : runs)
      run.weights.entries[EntryId{}].name = run.weights.strings.intern("h");
  };
  // A new function takes a fifth of each of the others, as a helper that stops being inlined does.
  const auto outline = [](Runs& runs) {
    for (ProfiledRun& run : runs) {
      FlatEntry helper{.name = run.weights.strings.intern("helper")};
      for (FlatEntry& entry : run.weights.entries) {
        helper.self += entry.self / 5;
        entry.self -= entry.self / 5;
      }
      run.weights.entries.add(helper);
    }
  };
  for (const double noise : {0.01, 0.05}) {
    EXPECT_LE(gate_rates({.runs = 5}, {.runs = 5}, noise, 0.02, rename).failed, 0.05);
    EXPECT_LE(gate_rates({.runs = 5}, {.runs = 5}, noise, 0.02, outline).failed, 0.05);
  }
  EXPECT_GE(gate_rates({.runs = 5}, {.runs = 5}, 0.01, 0.05, rename).passed, 0.95);
}

// Ten functions with a tenth of a second each, at 2,000 Hz. A run's speed varies by 3%; one in
// twenty is up to three times as slow, one in forty ends early, and one in forty fails.
std::optional<ProfiledRun> simulate_program(double first_factor, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform;
  const double fate = uniform(random);
  if (fate < 0.025) return std::nullopt;
  double load = std::exp(0.03 * std::normal_distribution<double>()(random));
  if (fate < 0.05) load *= 0.01 + uniform(random);
  if (fate > 0.95) load *= 1 + (2 * uniform(random));
  ProfiledRun run{.weights = {.sample_type = {"samples", "count"}, .has_self = true}};
  for (int k = 0; k < 10; ++k) {
    const Weight self =
        std::poisson_distribution<Weight>(200 * load * (k == 0 ? first_factor : 1))(random);
    run.weights.entries.add({.name = run.weights.strings.intern(std::to_string(k)), .self = self});
    run.weights.total += self;
  }
  return run;
}

// The share of the comparisons of which something holds.
double rate_of_comparisons(double first_factor, const DiffOptions& options,
                           const std::function<bool(const Difference&)>& holds) {
  std::mt19937 random(1);
  const RunSource source{
      .run = [&](size_t side) { return simulate_program(side == 0 ? 1 : first_factor, random); },
      .has_time = [] { return true; }};
  double rate = 0;
  for (int trial = 0; trial < simulated_trials; ++trial) {
    if (holds(compare_until_clear(source, options, 100).difference)) rate += 1.0 / simulated_trials;
  }
  testing::Test::RecordProperty(fmt::format("rate_at_{}", first_factor), std::to_string(rate));
  return rate;
}

TEST(Compare, StoppingEarlyRaisesNoFalseAlarms) {
  EXPECT_LE(rate_of_comparisons(1, {.fail_above = 0},
                                [](const Difference& difference) {
                                  return difference.gate.value_or(Gate{}).verdict ==
                                         Verdict::failed;
                                }),
            0.05);
}

TEST(Compare, FindsATenthMoreInATenthOfTheTime) {
  EXPECT_GE(
      rate_of_comparisons(1.1, {},
                          [](const Difference& difference) {
                            const std::vector<size_t> leading = sort_findings(difference).leading;
                            return !leading.empty() && difference.rows[leading[0]].name == "0";
                          }),
      0.9);
}

}  // namespace
}  // namespace proflens
