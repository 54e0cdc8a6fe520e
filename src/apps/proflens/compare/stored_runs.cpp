#include "apps/proflens/compare/stored_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "load/store/store.h"
#include "render/prose.h"
#include "views/diff/text/diff_records.h"

namespace proflens {
namespace {

constexpr size_t strata_named = 5;

std::set<std::string> strata_of(const LoadedSide& side) {
  std::set<std::string> names;
  for (const ProfiledRun& run : side.runs) names.insert(run.stratum);
  return names;
}

std::vector<ProfiledRun*> runs_of_both(std::array<LoadedSide, 2>& loaded) {
  std::vector<ProfiledRun*> runs;
  for (LoadedSide& side : loaded) {
    for (ProfiledRun& run : side.runs) runs.push_back(&run);
  }
  return runs;
}

void leave_out_strata(const std::set<std::string>& names, LoadedSide& side) {
  LoadedSide kept;
  for (size_t run = 0; run < side.runs.size(); ++run) {
    if (names.contains(side.runs[run].stratum)) continue;
    kept.runs.push_back(std::move(side.runs[run]));
    if (!side.profiles.empty()) kept.profiles.push_back(std::move(side.profiles[run]));
  }
  side = std::move(kept);
}

// Unless the sides have none in common: then it is those that the user is comparing.
void keep_shared_strata(std::array<DiffSide, 2>& sides, std::array<LoadedSide, 2>& loaded,
                        Diagnostics& diagnostics) {
  const std::array strata{strata_of(loaded[0]), strata_of(loaded[1])};
  for (size_t side = 0; side < 2; ++side) {
    std::set<std::string> own = strata[side];
    const size_t shared = std::erase_if(
        own, [&](const std::string& name) { return strata[1 - side].contains(name); });
    if (shared == 0 || own.empty()) continue;
    const auto name_of = [](const std::string& name) {
      return name.empty() ? std::string("those without a label") : in_backticks(name);
    };
    diagnostics.note(fmt::format("left out what has profiles only {}: {}", diff_sides[side],
                                 first_few_in_words(own, strata_named, name_of)));
    leave_out_strata(own, loaded[side]);
    sides[side].left_out = std::move(own);
  }
}

bool divide_by_lengths(const std::vector<ProfiledRun*>& runs, Diagnostics& diagnostics) {
  const size_t untimed = std::ranges::count(runs, 0.0, &ProfiledRun::seconds);
  if (untimed > 0 && untimed < runs.size()) {
    diagnostics.note(fmt::format(
        "no duration is known for {} of the profiles, so all are taken to be equally long",
        untimed));
  }
  if (untimed > 0) return false;
  for (ProfiledRun* run : runs) run->work = run->seconds;
  return true;
}

}  // namespace

void prepare_stored_runs(std::array<DiffSide, 2>& sides, std::array<LoadedSide, 2>& loaded,
                         DiffOptions& options, Diagnostics& diagnostics) {
  const auto has_store = [](const DiffSide& side) {
    return std::ranges::any_of(side.paths, is_store);
  };
  const auto has_file = [](const DiffSide& side) {
    return !std::ranges::all_of(side.paths, is_store);
  };
  if (std::ranges::none_of(sides, has_store)) return;
  if (std::ranges::none_of(sides, has_file)) keep_shared_strata(sides, loaded, diagnostics);

  const std::vector<ProfiledRun*> runs = runs_of_both(loaded);
  const bool has_benchmarks = std::ranges::any_of(runs, &ProfiledRun::is_benchmark);
  if (std::ranges::any_of(runs, [](const ProfiledRun* run) { return !run->stratum.empty(); }))
    options.stratum_noun = has_benchmarks ? benchmark_label : service_label;
  if (!has_benchmarks && sides[0].work.empty())
    options.work_is_seconds = divide_by_lengths(runs, diagnostics);

  // A file has no label. Beside a store it is one more run, and not one more service.
  const auto is_mixed = [&](const DiffSide& side) { return has_store(side) && has_file(side); };
  const auto is_uniform = [](const LoadedSide& side) { return strata_of(side).size() == 1; };
  if (std::ranges::any_of(sides, is_mixed) || std::ranges::all_of(loaded, is_uniform)) {
    for (ProfiledRun* run : runs) run->stratum.clear();
  }
}

}  // namespace proflens
