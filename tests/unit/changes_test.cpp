#include "views/costs/changes.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace proflens {
namespace {

constexpr int simulated_fleets = 100;
constexpr int fleet_functions = 25;
constexpr int64_t first_monday = 20'458;  // 2026-01-05
constexpr int planted_function = 9;       // which has 2.6% of its service

// One profile to come. The first of two services is the one that a scenario may change.
struct SimulatedProfile {
  int service = 0;
  int day = 0;
  double draw = 0;  // from 0 to 1, as for a rollout
  double load = 1;
  double scale = 10;
  std::string version = "1";
  std::vector<double> costs;
  std::vector<std::string> names;

  bool is_weekend() const { return day % 7 >= 5; }
};

struct Scenario {
  std::function<void(SimulatedProfile&)> change = [](SimulatedProfile& /*profile*/) {};
  std::function<int(int service, int day)> profiles = [](int /*service*/, int /*day*/) {
    return 6;
  };
  int days = 14;
  std::string by = "day";
};

// Function k has a weight of 641 / k samples. Load varies by 5% between days and 15% between
// profiles, and each function by 3% and 10%.
CostHistory simulate_fleet(const Scenario& scenario, std::mt19937& random) {
  const auto varied = [&](double deviation) {
    return std::exp(deviation * std::normal_distribution<double>()(random));
  };
  const auto sampled = [&](double mean) {
    return std::max(std::round(std::normal_distribution(mean, std::sqrt(mean))(random)), 0.0);
  };
  CostHistoryBuilder builder({"service", scenario.by});
  for (int service = 0; service < 2; ++service) {
    for (int day = 0; day < scenario.days; ++day) {
      SimulatedProfile of_day{.service = service, .day = day, .load = varied(0.05)};
      for (int k = 1; k <= fleet_functions; ++k) {
        of_day.costs.push_back(641 * varied(0.03) / k);
        of_day.names.push_back("f" + std::to_string(k - 1));
      }
      for (int count = scenario.profiles(service, day); count > 0; --count) {
        SimulatedProfile profile = of_day;
        profile.draw = std::uniform_real_distribution<double>()(random);
        profile.load *= varied(0.15);
        scenario.change(profile);
        std::vector<double> weights;
        double total = 0;
        for (const double cost : profile.costs) {
          weights.push_back(profile.scale * sampled(cost * profile.load * varied(0.1)));
          total += weights.back();
        }
        const std::string period = scenario.by == "day" ? std::to_string(day) : profile.version;
        CostCell& cell = builder.cell({"samples", "count"},
                                      {std::to_string(service), period, first_monday + day});
        cell.profiles.push_back({total, profile.scale, 30, total / profile.scale});
        for (size_t k = 0; k < weights.size(); ++k) {
          if (weights[k] == 0) continue;
          ShareSums& sums = cell.functions[builder.functions().find_or_add(profile.names[k], "")];
          sums = {sums.weight + weights[k], sums.squares + (weights[k] * weights[k]),
                  sums.products + (weights[k] * total)};
        }
      }
    }
  }
  Diagnostics unused;
  return std::move(builder).finish(unused);
}

using Verdicts = std::function<bool(const CostHistory&, const CostChanges&)>;

int fleets_where(const Scenario& scenario, const Verdicts& holds) {
  std::mt19937 random(1);
  int count = 0;
  for (int fleet = 0; fleet < simulated_fleets; ++fleet) {
    const CostHistory history = simulate_fleet(scenario, random);
    if (holds(history, find_changes(history, 0.01, 1))) ++count;
  }
  testing::Test::RecordProperty("fleets", count);
  return count;
}

void expect_no_alarm(const Scenario& scenario) {
  EXPECT_LE(fleets_where(scenario, [](auto& /*history*/,
                                      const CostChanges& found) { return !found.changes.empty(); }),
            3);
}

// It is the only change. An empty name stands for the whole service.
void expect_found(const Scenario& scenario, const std::string& name,
                  const std::function<bool(const CostChange&)>& is_right, int least = 90) {
  const auto holds = [&](const CostHistory& history, const CostChanges& found) {
    if (found.changes.size() != 1) return false;
    const CostChange& change = found.changes[0];
    return change.service == "0" && is_right(change) &&
           (change.functions.empty() ? "" : history.functions.name(change.functions.back())) ==
               name;
  };
  EXPECT_GE(fleets_where(scenario, holds), least);
}

Scenario multiplied(int function, const std::function<double(const SimulatedProfile&)>& factor) {
  return {.change = [=](SimulatedProfile& profile) {
    profile.costs[function] *= profile.service == 0 ? factor(profile) : 1;
  }};
}

TEST(Changes, NoneInASteadyFleet) { expect_no_alarm({}); }
TEST(Changes, NoneWithOneProfileADay) {
  expect_no_alarm({.profiles = [](int, int) { return 1; }});
}
TEST(Changes, NoneWithManyProfiles) {
  expect_no_alarm({.profiles = [](int, int) { return 30; }, .days = 5});
}

void halve_weekends(SimulatedProfile& profile) {
  if (!profile.is_weekend()) return;
  profile.load /= 2;
  profile.costs[3] *= 3;
}
TEST(Changes, NoneFromWeekends) { expect_no_alarm({.change = halve_weekends}); }
TEST(Changes, NoneFromTheOnlyWeekend) { expect_no_alarm({.change = halve_weekends, .days = 7}); }

TEST(Changes, NoneFromTheMixOfServicesOrTheNumberOfProfiles) {
  expect_no_alarm(
      {.change =
           [](SimulatedProfile& profile) {
             profile.scale *= profile.service == 1 && profile.day > 7 ? 5 : 1;
           },
       .profiles = [](int service, int day) { return (day > 8) == (service == 0) ? 14 : 2; }});
}

TEST(Changes, NoneFromNewNames) {
  expect_no_alarm({.change = [](SimulatedProfile& profile) {
    for (const int function : {0, 9, 24}) profile.names[function] += profile.day >= 9 ? "_v2" : "";
  }});
}

TEST(Changes, NoneFromANameThatIsRolledOut) {
  expect_no_alarm({.change = [](SimulatedProfile& profile) {
    profile.names[2] += profile.day >= 5 + (5 * profile.draw) ? "_v2" : "";
  }});
}

TEST(Changes, NoneFromANameThatIsHalfRolledOut) {
  expect_no_alarm({.change = [](SimulatedProfile& profile) {
    profile.names[2] += profile.day >= 7 && profile.draw < 0.5 ? "_v2" : "";
  }});
}

TEST(Changes, AStepWithItsDayAndAnIntervalThatHolds) {
  // 64.1 samples, times 10, over 30 seconds, at a mean load of 1.02.
  const double truth = 64.1 * 10 / 30 * 1.02;
  expect_found(
      multiplied(planted_function, [](auto& profile) { return profile.day >= 9 ? 2 : 1; }), "f9",
      [&](const CostChange& change) {
        return change.first == "9" && std::abs(change.delta() - truth) < change.margin;
      },
      85);
}

TEST(Changes, ASmallStep) {
  expect_found(
      multiplied(planted_function, [](auto& profile) { return profile.day >= 9 ? 1.5 : 1; }), "f9",
      [](const CostChange& change) { return change.first == "9"; });
}

TEST(Changes, TheLargestFunctionMovesNoOther) {
  expect_found(multiplied(0, [](auto& profile) { return profile.day >= 9 ? 6 : 1; }), "f0",
               [](const CostChange& change) { return change.first == "9"; });
}

TEST(Changes, AFunctionThatDisplacesTheRestOfABusyService) {
  // The first function has 26.2% of the time, so three times its cost makes the whole 1.524.
  expect_found({.change =
                    [](SimulatedProfile& profile) {
                      if (profile.service != 0 || profile.day < 9) return;
                      profile.costs[0] *= 3;
                      profile.load /= 1.524;
                    }},
               "f0", [](const CostChange& change) {
                 return std::abs(change.other_work.value_or(1) - (1 / 1.524)) < 0.1;
               });
}

TEST(Changes, ADrift) {
  expect_found(multiplied(planted_function, [](auto& profile) { return 1 + (profile.day / 7.0); }),
               "f9",
               [](const CostChange& change) { return change.course.shape == ShiftShape::drift; });
}

TEST(Changes, ARegressionThatWasMended) {
  expect_found(
      multiplied(planted_function,
                 [](auto& profile) { return profile.day >= 7 && profile.day <= 9 ? 3 : 1; }),
      "f9", [](const CostChange& change) { return change.first == "7" && change.last == "9"; });
}

TEST(Changes, AStagedRolloutByDayAndByVersion) {
  Scenario rollout{.change = [](SimulatedProfile& profile) {
    profile.version = profile.day < 3 ? "1.8" : "1.9";
    if (profile.day < 6 + (5 * profile.draw)) return;
    profile.version = "1.10";
    if (profile.service == 0) profile.costs[planted_function] *= 2;
  }};
  expect_found(rollout, "f9",
               [](const CostChange& change) { return std::abs(std::stoi(change.first) - 8) <= 2; });
  rollout.by = "version";
  expect_found(rollout, "f9", [](const CostChange& change) { return change.first == "1.10"; });
}

TEST(Changes, ANewNameThatIsAlsoSlower) {
  expect_found({.change =
                    [](SimulatedProfile& profile) {
                      if (profile.service != 0 || profile.day < 9) return;
                      profile.names[2] = "g";
                      profile.costs[2] *= 1.4;
                    }},
               "g", [](const CostChange& change) { return change.functions.size() == 2; });
}

TEST(Changes, AServiceThatSlowsEvenlyBesideItsWeekends) {
  expect_found({.change =
                    [](SimulatedProfile& profile) {
                      halve_weekends(profile);
                      profile.load *= profile.service == 0 && profile.day >= 9 ? 1.5 : 1;
                    }},
               "", [](const CostChange& change) { return change.first == "9"; });
}

// The third function is a background task, which does not follow the load.
TEST(Changes, AFunctionThatKeepsItsCostWhileTheRestChanges) {
  for (const double factor : {1.6, 0.6}) {
    expect_found({.change =
                      [=](SimulatedProfile& profile) {
                        if (profile.service != 0 || profile.day < 9) return;
                        profile.load *= factor;
                        profile.costs[2] /= factor;
                      }},
                 "", [](const CostChange& change) { return change.first == "9"; });
  }
}

TEST(Changes, ARegressionOnTheDayThatLoadFalls) {
  const Scenario scenario{.change = [](SimulatedProfile& profile) {
    if (profile.service != 0 || profile.day < 9) return;
    profile.load *= 0.7;
    profile.costs[planted_function] *= 3;
  }};
  const auto names_it = [](const CostHistory& history, const CostChanges& found) {
    return std::ranges::any_of(found.changes, [&](const CostChange& change) {
      return !change.functions.empty() && history.functions.name(change.functions[0]) == "f9";
    });
  };
  EXPECT_GE(fleets_where(scenario, names_it), 90);
}

}  // namespace
}  // namespace proflens
