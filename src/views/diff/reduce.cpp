#include "views/diff/reduce.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "model/short_name.h"
#include "query/frame_weights.h"
#include "views/groups/groups.h"
#include "views/match/compared_summary.h"

namespace proflens {
namespace {

// Whether counts of samples would hardly all be multiples of `factor` by chance or by rounding.
bool is_period(uint64_t factor, std::vector<uint64_t> sorted) {
  constexpr uint64_t shortest_clock_period = 100'000;  // in nanoseconds: 10 kHz
  const size_t distinct = std::unique(sorted.begin(), sorted.end()) - sorted.begin();
  if (distinct >= 2 && factor >= shortest_clock_period) return true;
  return distinct >= 6 && std::pow(factor, distinct - 1) >= 1e6;
}

// Many stacks always include rare ones, and a million samples in a typical one would take hours.
bool could_count_samples(const std::vector<uint64_t>& sorted, uint64_t step) {
  const size_t stacks = sorted.size();
  if (stacks >= 50 && sorted[stacks / 4] / step >= 1000) return false;
  return sorted[stacks / 2] / step < 1'000'000;
}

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

Granularity granularity_of(DiffKey by) {
  if (by == DiffKey::module) return Granularity::module;
  return by == DiffKey::line ? Granularity::line : Granularity::function;
}

Summary summary_by_key(Summary listing, const RunReduction& how) {
  if (how.by == DiffKey::function || how.by == DiffKey::line) return listing;
  if (!listing.has_self) {
    throw Error::in_file(listing.file, "it has no self weights to add up by module or group");
  }
  Summary reduced = how.groups ? summary_of_groups(weigh_groups(listing, *how.groups), *how.groups)
                               : summary_of_modules(listing);
  reduced.period = listing.period;
  reduced.is_cut_short = listing.is_cut_short;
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

double period_without_counts(const Profile& profile, const RunReduction& how,
                             Diagnostics& diagnostics) {
  if (how.period) return *how.period;
  const Origin& origin = profile.origin;
  const Measure measure = shown_measure(profile);
  if (!whole_sample_measure(profile) && origin.period > 0 &&
      origin.period_measure.unit == measure.unit) {
    return static_cast<double>(origin.period);
  }
  return infer_period(origin.file, measure, weigh_stacks(profile), diagnostics);
}

double period_without_counts(const Summary& listing, const RunReduction& how,
                             Diagnostics& diagnostics) {
  if (how.period) return *how.period;
  if (listing.period > 1) return 1;
  std::vector<Weight> weights;
  for (const SummaryEntry& entry : listing.entries) {
    weights.push_back(listing.has_self ? entry.self : entry.inclusive);
  }
  return infer_period(listing.file, listing.measure, weights, diagnostics);
}

RunNames names_of(const Summary& functions) {
  RunNames names;
  for (const SummaryEntry& entry : functions.entries) {
    if (entry.self <= 0 || functions.total <= 0) continue;
    const std::string_view name = functions.strings[entry.name];
    (is_stand_in_name(name) ? names.unnamed : names.named[Hash{}(name)]) +=
        static_cast<double>(entry.self) / static_cast<double>(functions.total);
  }
  return names;
}

}  // namespace

double infer_period(const std::string& file, const Measure& measure,
                    std::span<const Weight> weights, Diagnostics& diagnostics) {
  std::vector<uint64_t> sizes;
  uint64_t factor = 0;
  for (const Weight weight : weights) {
    const auto bits = static_cast<uint64_t>(weight);
    if (weight != 0) factor = std::gcd(factor, sizes.emplace_back(weight < 0 ? 0 - bits : bits));
  }
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);

  const bool is_count = measure.unit == "count";
  const bool by_factor = !is_count || is_period(factor, sizes);
  const bool says_samples = measure.name == "samples" && measure.decimals == 0;
  if (!(by_factor || says_samples) || !could_count_samples(sizes, by_factor ? factor : 1)) {
    diagnostics.note(fmt::format(
        "{}: its weights do not tell how many samples they stand for, so its sampling error is "
        "unknown (set with --period)",
        file));
    return 0;
  }
  if (!by_factor) return 1;
  const double period = static_cast<double>(factor) / std::pow(10.0, measure.decimals);
  diagnostics.note(fmt::format(
      "{} has no counts of samples; taking {}{}, which divides all its weights, as one sample "
      "(set with --period)",
      file, period, is_count ? "" : ' ' + measure.unit));
  return period;
}

ProfiledRun reduce_run(Profile profile, const RunReduction& how, Diagnostics& diagnostics) {
  // What a filter removed must not trip the gate through the total.
  for (Event& event : profile.events) event.filtered_out.clear();
  const KeyedFrames frames(profile, how.keys, granularity_of(how.by));
  const auto summarize_rows = [&] {
    if (!how.groups) return frames.summarize(false, how.jobs);
    return summary_of_groups(weigh_groups(profile, *how.groups, how.jobs), *how.groups);
  };
  const Origin& origin = profile.origin;
  ProfiledRun run{.weights = summarize_rows()};
  run.weights.is_cut_short = origin.is_cut_short;
  check_run_has_key(run.weights, how.by);
  if (how.by == DiffKey::function && origin.has_stacks) {
    run.namesakes = frames.weigh_namesakes(how.jobs);
  }
  if (how.by != DiffKey::module) {
    run.names = how.groups ? names_of(frames.summarize(false, how.jobs)) : names_of(run.weights);
  }

  const auto samples = whole_sample_measure(profile);
  if (samples && run.weights.measure.name == scaled_samples_name) {
    // Before the store scaled them, its weights were all that it had.
    profile.measure = *samples;
    const auto unscaled = static_cast<double>(std::max<Weight>(profile.total(*samples), 1));
    const double scale = static_cast<double>(run.weights.total) / unscaled /
                         std::pow(10.0, run.weights.measure.decimals);
    run.period = scale * period_without_counts(profile, how, diagnostics);
  } else if (samples && *samples != profile.measure) {
    profile.measure = *samples;
    run.samples = summarize_rows();
  } else if (!samples || profile.measures.size() == 1) {
    run.period = period_without_counts(profile, how, diagnostics);
  }
  run.weights.measure.name = std::string(unscaled_name(run.weights.measure));
  return run;
}

ProfiledRun reduce_run(Summary listing, const RunReduction& how, Diagnostics& diagnostics) {
  note_short_listing(listing, "a function that it leaves out counts as 0", diagnostics);
  apply_key_rules(listing, how.keys);
  ProfiledRun run{.period = period_without_counts(listing, how, diagnostics)};
  if (how.by != DiffKey::module) run.names = names_of(listing);
  run.weights = summary_by_key(std::move(listing), how);
  check_run_has_key(run.weights, how.by);
  return run;
}

}  // namespace proflens
