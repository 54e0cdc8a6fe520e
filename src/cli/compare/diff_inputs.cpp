#include "cli/compare/diff_inputs.h"

#include <algorithm>

#include "analyze/diff/regroup.h"
#include "analyze/match/short_listing.h"
#include "analyze/path_profile.h"

namespace proflens {
namespace {

Summary reduce_run(const Profile& profile, const RunLoading& how, unsigned jobs) {
  if (how.groups) return summary_of_groups(weigh_groups(profile, *how.groups, jobs), *how.groups);
  if (how.by == DiffKey::module) return summarize_loaded(profile, Granularity::module, false, jobs);
  return summarize_loaded(
      profile, how.by == DiffKey::line ? Granularity::line : Granularity::function, false, jobs);
}

Summary reduce_run(Summary listing, const RunLoading& how) {
  if (how.by == DiffKey::function || how.by == DiffKey::line) return listing;
  if (!listing.has_self) {
    throw Error::in_file(listing.file, "it has no self weights to add up by module or group");
  }
  Summary reduced = how.groups ? summary_of_groups(weigh_groups(listing, *how.groups), *how.groups)
                               : summary_of_modules(listing);
  reduced.period = listing.period;
  return reduced;
}

void check_run_has_key(const Summary& summary, DiffKey by) {
  const auto lacks = [&](auto field) {
    return !summary.entries.empty() && std::ranges::none_of(summary.entries, field);
  };
  if (by == DiffKey::line && lacks([](const SummaryEntry& entry) { return entry.line > 0; })) {
    throw Error::in_file(summary.file, "--by line needs source lines, and it has none");
  }
  if (by == DiffKey::module &&
      lacks([](const SummaryEntry& entry) { return entry.module != StringId{}; })) {
    throw Error::in_file(summary.file, "--by module needs modules, and it names none");
  }
}

ProfiledRun load_run(Loader& loader, const std::string& path, const RunLoading& how,
                     Diagnostics& diagnostics, std::vector<Profile>* drawable) {
  const bool needs_files = how.groups ? how.groups->needs_files()
                                      : how.by == DiffKey::function && !how.keys.ignore_files;
  const Needs needs{.lines = needs_files || how.by == DiffKey::line, .inlines = how.inlines};
  ProfileOrSummary data = load_keyed(loader, path, needs, how.keys);
  if (drawable != nullptr) {
    const auto* listing = std::get_if<Summary>(&data);
    drawable->push_back(listing != nullptr ? listing_as_profile(*listing)
                                           : std::get<Profile>(data));
  }
  ProfiledRun run;
  std::optional<double> period = how.period;
  if (auto* profile = std::get_if<Profile>(&data)) {
    const unsigned jobs = loader.options().jobs;
    run.has_inlined_frames = std::ranges::any_of(
        profile->locations, [](const Location& location) { return location.frame_count > 1; });
    // What a filter removed must not trip the gate through the total.
    for (Event& event : profile->events) event.filtered_out.clear();
    run.weights = reduce_run(*profile, how, jobs);
    const Origin& origin = profile->origin;
    const auto samples = sample_measure(*profile);
    const Measure& measure = profile->measures[profile->measure];
    if (samples && *samples != profile->measure) {
      profile->measure = *samples;
      run.samples = reduce_run(*profile, how, jobs);
    } else if (samples && profile->measures.size() > 1) {
      period = 1;
    } else if (!period && !samples && origin.period > 0 &&
               origin.period_measure.unit == measure.unit) {
      period = static_cast<double>(origin.period);
    }
  } else {
    note_short_listing(std::get<Summary>(data), "a function that it leaves out counts as 0",
                       diagnostics);
    run.weights = reduce_run(std::get<Summary>(std::move(data)), how);
  }
  check_run_has_key(run.weights, how.by);
  if (!run.samples) run.period = period ? *period : assume_period(run.weights, diagnostics);
  return run;
}

}  // namespace

std::vector<ProfiledRun> load_runs(Loader& loader, const std::vector<std::string>& paths,
                                   const std::vector<double>& work, const RunLoading& how,
                                   Diagnostics& diagnostics, std::vector<Profile>* drawable) {
  std::vector<ProfiledRun> runs;
  for (const std::string& path : paths) {
    runs.push_back(load_run(loader, path, how, diagnostics, drawable));
    if (!work.empty()) runs.back().work = work[std::min(runs.size(), work.size()) - 1];
  }
  return runs;
}

}  // namespace proflens
