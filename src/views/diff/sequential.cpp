#include "views/diff/sequential.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "views/diff/text/diff_records.h"
#include "views/diff/text/findings.h"

namespace proflens {
namespace {

constexpr size_t first_look = 5;
constexpr size_t min_runs_a_side = 2;
// A program may fail twice, and once more for every four runs that worked.
constexpr size_t tolerated_failures = 2;
constexpr size_t runs_per_failure = 4;
// Without a gate, two programs are alike once no function can have changed by more than one of the
// first two, and the total by the third.
constexpr double alike_part_of_total = 0.005;
constexpr double alike_part_of_function = 0.05;
constexpr double alike_total = 0.02;

std::vector<size_t> planned_looks(size_t max_runs) {
  std::vector<size_t> looks;
  for (size_t runs = first_look; runs + (runs / 4) < max_runs; runs += (runs + 1) / 2)
    looks.push_back(runs);
  looks.push_back(max_runs);
  return looks;
}

bool are_alike(const Difference& difference) {
  const auto most = [](const Change& change) { return std::abs(change.delta()) + change.margin; };
  const double total = difference.has_absolute ? difference.total.before : 1;
  const auto is_settled = [&](const DiffRow& row) {
    const Change& change = difference.judged(row);
    return most(change) <=
           std::max(alike_part_of_total * total, alike_part_of_function * change.before);
  };
  return (!difference.has_absolute || most(difference.total) <= alike_total * total) &&
         std::ranges::all_of(difference.rows, is_settled);
}

// A slower total alone is not the whole answer, since more runs may name the function.
bool is_clear(const Difference& difference) {
  if (difference.gate && difference.gate->verdict != Verdict::failed) {
    return difference.gate->verdict == Verdict::passed;
  }
  return !sort_findings(difference).changed.empty() || (!difference.gate && are_alike(difference));
}

// What a run that failed would have shown is unknown.
void account_for_failures(const std::array<size_t, 2>& failures, Difference& difference) {
  difference.failed_runs = failures;
  if (!difference.gate || difference.gate->verdict != Verdict::passed || failures[1] <= failures[0])
    return;
  difference.gate->verdict = Verdict::cannot_tell;
  difference.gate->doubt = Doubt::failed_runs;
}

}  // namespace

GatheredDifference compare_until_clear(const RunSource& source, DiffOptions options,
                                       size_t max_runs) {
  const std::vector<size_t> looks = planned_looks(max_runs);
  std::array<std::vector<ProfiledRun>, 2> runs;
  options.are_gathered = true;
  std::array<size_t, 2> failures{};
  const auto add_run = [&](size_t side) {
    std::optional<ProfiledRun> run;
    while (!(run = source.run(side))) {
      if (++failures[side] <= tolerated_failures + (runs[side].size() / runs_per_failure)) continue;
      throw Error(fmt::format("the program {} failed in {} of {} runs", diff_sides[side],
                              failures[side], failures[side] + runs[side].size()));
    }
    runs[side].push_back(*std::move(run));
  };
  for (size_t count = 1;; ++count) {
    add_run(count % 2 == 1 ? 0 : 1);
    add_run(count % 2 == 1 ? 1 : 0);
    const bool is_last = count == max_runs || (count >= min_runs_a_side && !source.has_time());
    if (!is_last && !std::ranges::binary_search(looks, count)) continue;
    options.risk_divisor = is_last ? std::min<size_t>(looks.size(), 2) : 2 * (looks.size() - 1);
    std::array<std::vector<ProfiledRun>, 2> aligned = runs;
    source.align(aligned);
    GatheredDifference result{compare_runs(aligned[0], aligned[1], options)};
    result.is_clear = is_clear(result.difference);
    account_for_failures(failures, result.difference);
    const bool has_failed =
        result.difference.gate && result.difference.gate->verdict == Verdict::failed;
    if (result.is_clear || is_last) {
      result.is_clear |= has_failed;
      return result;
    }
  }
}

}  // namespace proflens
