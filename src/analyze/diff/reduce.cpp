#include "analyze/diff/reduce.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyze/groups.h"
#include "analyze/match/compared_summary.h"
#include "analyze/match/short_listing.h"

namespace proflens {
namespace {

// Counts of samples hardly ever share so large a factor.
constexpr Weight suspicious_common_factor = 1000;

Summary summary_of_groups(const GroupWeights& weights, const GroupRules& rules) {
  Summary summary{.file = weights.file,
                  .measure = weights.measure,
                  .total = weights.total,
                  .has_self = true,
                  .has_inclusive = weights.has_inclusive};
  for (const GroupId id : weights.groups.ids()) {
    summary.entries.add({.name = summary.strings.intern(rules.names()[id]),
                         .self = weights.groups[id].self,
                         .inclusive = weights.groups[id].inclusive});
  }
  return summary;
}

// Has self weights only: the inclusive weights of a module's functions overlap.
Summary summary_of_modules(const Summary& listing) {
  Summary summary{
      .file = listing.file, .measure = listing.measure, .total = listing.total, .has_self = true};
  for (const SummaryEntry& entry : listing.entries) {
    const StringId module = summary.strings.intern(listing.strings[entry.module]);
    const StringId name = module == StringId{} ? summary.strings.intern("[unknown]") : module;
    summary.entries.add({.name = name, .module = module, .self = entry.self});
  }
  return summary;
}

Summary summary_by_key(const Profile& profile, const RunReduction& how) {
  if (how.groups)
    return summary_of_groups(weigh_groups(profile, *how.groups, how.jobs), *how.groups);
  if (how.by == DiffKey::module)
    return summarize_to_compare(profile, Granularity::module, false, how.jobs);
  return summarize_to_compare(profile,
                              how.by == DiffKey::line ? Granularity::line : Granularity::function,
                              false, how.jobs);
}

Summary summary_by_key(Summary listing, const RunReduction& how) {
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

// For an input that states neither counts of samples nor a period. Says what it assumed.
double assume_period(const Summary& summary, Diagnostics& diagnostics) {
  if (summary.period > 1) return 1;
  uint64_t factor = 0;
  for (const SummaryEntry& entry : summary.entries) {
    for (const Weight weight : {entry.self, entry.inclusive}) {
      const auto bits = static_cast<uint64_t>(weight);
      factor = std::gcd(factor, weight < 0 ? 0 - bits : bits);
    }
  }
  const Measure& measure = summary.measure;
  const double step = static_cast<double>(factor) / std::pow(10.0, measure.decimals);
  if (measure.unit != "count" && factor > 0) {
    diagnostics.note(fmt::format(
        "{} has no counts of samples; taking {} {}, which divides all its weights, as one sample "
        "(set with --period)",
        summary.file, step, measure.unit));
    return step;
  }
  if (step >= suspicious_common_factor && factor < static_cast<uint64_t>(summary.total)) {
    diagnostics.warn(fmt::format(
        "{}: taking each count as one sample, but all are multiples of {}; if that is the period, "
        "give --period {}, or the sampling error is far too small",
        summary.file, step, step));
  } else if (measure.name != "samples") {
    diagnostics.warn(fmt::format(
        "{} has no counts of samples; taking each count as one sample, which makes the sampling "
        "error far too small if a sample stands for many events (set with --period)",
        summary.file));
  }
  return 1;
}

}  // namespace

ProfiledRun reduce_run(Profile profile, const RunReduction& how, Diagnostics& diagnostics) {
  // What a filter removed must not trip the gate through the total.
  for (Event& event : profile.events) event.filtered_out.clear();
  ProfiledRun run{.weights = summary_by_key(profile, how)};
  check_run_has_key(run.weights, how.by);
  const Origin& origin = profile.origin;
  const auto samples = whole_sample_measure(profile);
  if (samples && *samples != profile.measure) {
    profile.measure = *samples;
    run.samples = summary_by_key(profile, how);
  } else if (samples && profile.measures.size() > 1) {
    run.period = 1;
  } else if (how.period) {
    run.period = *how.period;
  } else if (!samples && origin.period > 0 &&
             origin.period_measure.unit == run.weights.measure.unit) {
    run.period = static_cast<double>(origin.period);
  } else {
    run.period = assume_period(run.weights, diagnostics);
  }
  return run;
}

ProfiledRun reduce_run(Summary listing, const RunReduction& how, Diagnostics& diagnostics) {
  note_short_listing(listing, "a function that it leaves out counts as 0", diagnostics);
  ProfiledRun run{.weights = summary_by_key(std::move(listing), how)};
  check_run_has_key(run.weights, how.by);
  run.period = how.period ? *how.period : assume_period(run.weights, diagnostics);
  return run;
}

}  // namespace proflens
