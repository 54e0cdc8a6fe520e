// Gathers runs of two programs until the difference between them is clear.
//
// Each look at the runs so far is a chance of a false alarm. So the looks are few and planned, at
// 5, 8, 12, 18 runs a side and so on. They share half of the risk evenly, and the last look, at
// the end of the budget, has the other half.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "views/diff/difference.h"

namespace proflens {

struct RunSource {
  // One more run of side 0, before, or side 1. Nothing if the program failed.
  std::function<std::optional<ProfiledRun>(size_t side)> run;
  std::function<bool()> has_time;
  // Gives the functions of all runs so far the same keys.
  std::function<void(std::array<std::vector<ProfiledRun>, 2>&)> align = [](auto& /*runs*/) {};
};

struct GatheredDifference {
  Difference difference;
  bool is_clear = false;  // else the budget ended it
};

// The sides take turns to go first, so that drift falls on both. It takes two runs a side whatever
// the budget. Throws if a program fails often.
GatheredDifference compare_until_clear(const RunSource& source, DiffOptions options,
                                       size_t max_runs);

}  // namespace proflens
