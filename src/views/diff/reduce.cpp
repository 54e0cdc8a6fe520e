#include "views/diff/reduce.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/option.h"
#include "model/short_name.h"
#include "query/frame_weights.h"
#include "views/groups/groups.h"
#include "views/match/compared_summary.h"

namespace proflens {
namespace {

// Whether counts of samples would all be multiples of `factor` by chance once in 100 times at most.
bool is_period(uint64_t factor, std::vector<uint64_t> sorted) {
  const size_t distinct = std::unique(sorted.begin(), sorted.end()) - sorted.begin();
  return std::pow(factor, distinct - 1) >= 100;
}

// Many stacks always include rare ones, and a million samples in a typical one would take hours.
bool could_count_samples(const std::vector<uint64_t>& sorted, uint64_t step) {
  const size_t stacks = sorted.size();
  if (stacks >= 50 && sorted[stacks / 4] / step >= 1000) return false;
  return sorted[stacks / 2] / step < 1'000'000;
}

FlatProfile flat_profile_of_groups(const GroupWeights& weights, const GroupRules& rules) {
  FlatProfile flat_profile{.file = weights.file,
                           .sample_type = weights.sample_type,
                           .total = weights.total,
                           .has_self = true,
                           .has_inclusive = weights.has_inclusive};
  for (const GroupId id : weights.groups.ids()) {
    flat_profile.entries.add({.name = flat_profile.strings.intern(rules.names()[id]),
                              .self = weights.groups[id].self,
                              .inclusive = weights.groups[id].inclusive});
  }
  return flat_profile;
}

// Has self weights only: the inclusive weights of a module's functions overlap.
FlatProfile flat_profile_of_modules(const FlatProfile& listing) {
  FlatProfile flat_profile{.file = listing.file,
                           .sample_type = listing.sample_type,
                           .total = listing.total,
                           .has_self = true};
  for (const FlatEntry& entry : listing.entries) {
    const StringId module = flat_profile.strings.intern(listing.strings[entry.module]);
    const StringId name = module == StringId{} ? flat_profile.strings.intern("[unknown]") : module;
    flat_profile.entries.add({.name = name, .module = module, .self = entry.self});
  }
  return flat_profile;
}

Granularity granularity_of(DiffKey by) {
  if (by == DiffKey::module) return Granularity::module;
  return by == DiffKey::line ? Granularity::line : Granularity::function;
}

FlatProfile flat_profile_by_key(FlatProfile listing, const RunReduction& how) {
  if (how.by == DiffKey::function || how.by == DiffKey::line) return listing;
  if (!listing.has_self) {
    throw Error::in_file(listing.file, "it has no self weights to add up by module or group");
  }
  FlatProfile reduced =
      how.groups ? flat_profile_of_groups(weigh_groups(listing, *how.groups), *how.groups)
                 : flat_profile_of_modules(listing);
  reduced.period = listing.period;
  reduced.is_cut_short = listing.is_cut_short;
  return reduced;
}

void check_run_has_key(const FlatProfile& flat_profile, DiffKey by) {
  const auto lacks = [&](auto field) {
    return !flat_profile.entries.empty() && std::ranges::none_of(flat_profile.entries, field);
  };
  if (by == DiffKey::line && lacks([](const FlatEntry& entry) { return entry.line > 0; })) {
    throw Error::in_file(flat_profile.file,
                         fmt::format("{} line needs source lines, and it has none", Option::by));
  }
  if (by == DiffKey::module &&
      lacks([](const FlatEntry& entry) { return entry.module != StringId{}; })) {
    throw Error::in_file(flat_profile.file,
                         fmt::format("{} module needs modules, and it names none", Option::by));
  }
}

double period_without_counts(const Profile& profile, const RunReduction& how,
                             Diagnostics& diagnostics) {
  if (how.period) return *how.period;
  const ProfileMetadata& metadata = profile.metadata;
  const SampleType sample_type = shown_sample_type(profile);
  if (!whole_sample_counts(profile) && metadata.period > 0 &&
      metadata.period_sample_type.unit == sample_type.unit) {
    return static_cast<double>(metadata.period);
  }
  return infer_period(metadata.file, sample_type, weigh_stacks(profile), diagnostics);
}

double period_without_counts(const FlatProfile& listing, const RunReduction& how,
                             Diagnostics& diagnostics) {
  if (how.period) return *how.period;
  if (listing.period > 1) return 1;
  std::vector<Weight> weights;
  for (const FlatEntry& entry : listing.entries) {
    weights.push_back(listing.has_self ? entry.self : entry.inclusive);
  }
  return infer_period(listing.file, listing.sample_type, weights, diagnostics);
}

RunNames names_of(const FlatProfile& functions) {
  RunNames names;
  for (const FlatEntry& entry : functions.entries) {
    if (entry.self <= 0 || functions.total <= 0) continue;
    const std::string_view name = functions.strings[entry.name];
    const double share = static_cast<double>(entry.self) / static_cast<double>(functions.total);
    if (is_placeholder_name(name)) {
      names.unnamed += share;
    } else {
      names.named.emplace_back(Hash{}(name), share);
    }
  }
  std::ranges::sort(names.named);
  names.named.shrink_to_fit();
  return names;
}

}  // namespace

double infer_period(const std::string& file, const SampleType& sample_type,
                    std::span<const Weight> weights, Diagnostics& diagnostics) {
  std::vector<uint64_t> sizes;
  uint64_t factor = 0;
  for (const Weight weight : weights) {
    const auto bits = static_cast<uint64_t>(weight);
    if (weight != 0) factor = std::gcd(factor, sizes.emplace_back(weight < 0 ? 0 - bits : bits));
  }
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);

  const bool is_count = sample_type.unit == "count";
  const bool by_factor = !is_count || is_period(factor, sizes);
  const bool says_samples = sample_type.name == "samples" && sample_type.decimals == 0;
  if (!(by_factor || says_samples) || !could_count_samples(sizes, by_factor ? factor : 1)) {
    diagnostics.note(
        fmt::format("{}: its weights do not tell how many samples they stand for, so its sampling "
                    "error is unknown (set with {})",
                    file, Option::period));
    return 0;
  }
  if (!by_factor) return 1;
  const double period = static_cast<double>(factor) / std::pow(10.0, sample_type.decimals);
  diagnostics.note(
      fmt::format("{} has no counts of samples; taking {}{}, which divides all its weights, as one "
                  "sample (set with {})",
                  file, period, is_count ? "" : ' ' + sample_type.unit, Option::period));
  return period;
}

ProfiledRun reduce_run(Profile profile, const RunReduction& how, Diagnostics& diagnostics) {
  // What a filter removed must not trip the gate through the total.
  for (Event& event : profile.events) event.filtered_out.clear();
  const KeyedFrames frames(profile, how.keys, granularity_of(how.by));
  const auto summarize_rows = [&] {
    if (!how.groups) return frames.summarize(false, how.jobs);
    return flat_profile_of_groups(weigh_groups(profile, *how.groups, how.jobs), *how.groups);
  };
  const ProfileMetadata& metadata = profile.metadata;
  ProfiledRun run{.weights = summarize_rows(),
                  .seconds = static_cast<double>(metadata.duration_ns) / 1e9,
                  .stratum = metadata.benchmark.empty() ? metadata.service : metadata.benchmark,
                  .is_benchmark = !metadata.benchmark.empty(),
                  .lost_samples = metadata.lost_samples};
  if (const EarlyEnds& ends = metadata.early_ends; ends.count > 0) {
    run.early_ends = static_cast<double>(ends.count) / static_cast<double>(ends.examined);
  }
  run.weights.is_cut_short = metadata.is_cut_short;
  check_run_has_key(run.weights, how.by);
  if (how.by == DiffKey::function && metadata.has_stacks) {
    run.same_named = frames.weigh_same_named(how.jobs);
  }
  if (how.by != DiffKey::module) {
    run.names = how.groups ? names_of(frames.summarize(false, how.jobs)) : names_of(run.weights);
  }

  const auto samples = whole_sample_counts(profile);
  if (samples && run.weights.sample_type.name == scaled_samples_name) {
    // Before the store scaled them, its weights were all that it had.
    profile.sample_type = *samples;
    const auto unscaled = static_cast<double>(std::max<Weight>(profile.total(*samples), 1));
    const double scale = static_cast<double>(run.weights.total) / unscaled /
                         std::pow(10.0, run.weights.sample_type.decimals);
    run.period = scale * period_without_counts(profile, how, diagnostics);
  } else if (samples && *samples != profile.sample_type) {
    profile.sample_type = *samples;
    run.samples = summarize_rows();
  } else if (!samples || profile.sample_types.size() == 1) {
    run.period = period_without_counts(profile, how, diagnostics);
  }
  run.weights.sample_type.name = std::string(unscaled_name(run.weights.sample_type));
  return run;
}

ProfiledRun reduce_run(FlatProfile listing, const RunReduction& how, Diagnostics& diagnostics) {
  note_short_listing(listing, "a function that it leaves out counts as 0", diagnostics);
  apply_key_rules(listing, how.keys);
  ProfiledRun run{.period = period_without_counts(listing, how, diagnostics)};
  if (how.by != DiffKey::module) run.names = names_of(listing);
  run.weights = flat_profile_by_key(std::move(listing), how);
  check_run_has_key(run.weights, how.by);
  return run;
}

}  // namespace proflens
