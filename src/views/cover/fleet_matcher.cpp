#include "views/cover/fleet_matcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"

namespace proflens {
namespace {

constexpr size_t near_miss_candidates = 10'000;
// The inclusive share from which a function is taken for a root of the stacks, if the others have
// enough weight between them to be where the time goes.
constexpr double root_share = 0.95;
constexpr double min_share_below_roots = 0.5;

KeyedFlatProfile with_function_weights(FlatProfile flat_profile) {
  if (!flat_profile.has_self && !flat_profile.has_inclusive) {
    throw Error::in_file(
        flat_profile.file,
        fmt::format("a table of pairs has no weights of functions; give the fleet's with {}, and a "
                    "benchmark's right after its inclusive table",
                    Option::pairs));
  }
  return KeyedFlatProfile(std::move(flat_profile));
}

std::optional<CalleeSplits> splits_of(const KeyedFlatProfile& functions, const FlatProfile* pairs) {
  const FlatProfile& own = functions.flat_profile();
  if (pairs == nullptr) {
    if (!own.has_calls || !own.has_inclusive) return std::nullopt;
    return CalleeSplits(functions, own);
  }
  if (!pairs->has_calls || pairs->calls.empty()) {
    throw Error::in_file(pairs->file, "it has no pairs of caller and callee");
  }
  if (!own.has_inclusive) {
    throw Error::in_file(pairs->file, own.file + " has no inclusive weights to divide pairs by");
  }
  CalleeSplits splits(functions, *pairs);
  if (splits.empty()) {
    throw Error::in_file(pairs->file, "none of its callers is a function of " + own.file);
  }
  return splits;
}

// Tries path rules once a file, since there may be hundreds of them and a million functions.
class GroupFinder {
 public:
  GroupFinder(const std::optional<GroupRules>& rules, const FlatProfile& flat_profile)
      : rules_(rules), subjects_(flat_profile), by_file_(rules && rules->goes_by_file_alone()) {}

  uint32_t operator()(const FlatEntry& entry) {
    if (!rules_) return 0;
    const auto [known, is_new] = of_file_.try_emplace(by_file_ ? entry.listed_file : StringId{});
    if (is_new || !by_file_) known->second = rules_->group_of(subjects_.of(entry));
    return static_cast<uint32_t>(known->second);
  }

 private:
  const std::optional<GroupRules>& rules_;
  GroupSubjects<FlatProfile> subjects_;
  bool by_file_;
  HashMap<StringId, GroupId> of_file_;
};

// The share of an input that is in the function itself; 0 if the input cannot tell.
double self_share(const KeyedFlatProfile& functions, const std::optional<CalleeSplits>& splits,
                  EntryId id) {
  if (functions.flat_profile().has_self) return functions.share(id, WeightKind::self);
  if (!splits) return 0;
  double own = 1;
  for (const CalleeShare& callee : splits->of(functions, id)) own -= callee.fraction;
  return std::max(own, 0.0) * functions.share(id, WeightKind::inclusive);
}

void add_metrics(MatchedBenchmark& benchmark, uint32_t group, double distance, double score) {
  const auto add = [&](MetricSums& sums) {
    sums = {sums.functions + 1, sums.distance + distance, sums.score + score};
  };
  add(benchmark.metrics);
  if (!benchmark.group_metrics.empty()) add(benchmark.group_metrics[group]);
}

}  // namespace

FleetMatcher::FleetMatcher(FlatProfile fleet, const FlatProfile* pairs, MatchOptions options)
    : fleet_(with_function_weights(std::move(fleet))),
      options_(std::move(options)),
      weight_kind_(options_.weight.value_or(
          fleet_.flat_profile().has_self ? WeightKind::self : WeightKind::inclusive)),
      splits_(splits_of(fleet_, pairs)) {
  const FlatProfile& flat_profile = fleet_.flat_profile();
  if (!has_weight(flat_profile, weight_kind_)) {
    throw Error::in_file(flat_profile.file,
                         fmt::format("it has no {} weights", name_of(weight_kind_)));
  }
  std::vector<EntryId> weighed;
  for (const EntryId id : flat_profile.entries.ids()) {
    listed_weight_ += static_cast<double>(weight_of(id));
    if (fleet_.is_weighed(id)) weighed.push_back(id);
  }
  if (listed_weight_ == 0) throw Error::in_file(flat_profile.file, "the fleet has no weight");
  overlap_weight_ = listed_weight_;
  if (weight_kind_ == WeightKind::inclusive) leave_roots_out_of_overlap();
  if (options_.groups) {
    GroupFinder find_group(options_.groups, flat_profile);
    for (const FlatEntry& entry : flat_profile.entries) groups_.add(find_group(entry));
  }
  for (const EntryId id : heaviest(std::move(weighed), near_miss_candidates)) {
    near_misses_.add(index_of(id), fleet_.name(id), fleet_.file(id));
  }
}

std::span<const std::string> FleetMatcher::group_names() const {
  if (!options_.groups) return {};
  return {options_.groups->names().data(), options_.groups->names().size()};
}

void FleetMatcher::leave_roots_out_of_overlap() {
  double weight = 0;
  double shares = 0;
  for (const EntryId id : fleet_.flat_profile().entries.ids()) {
    const double share = fleet_.share(id, weight_kind_);
    if (share >= root_share) continue;
    weight += static_cast<double>(weight_of(id));
    shares += share;
  }
  leaves_out_roots_ = shares >= min_share_below_roots && weight > 0;
  if (leaves_out_roots_) overlap_weight_ = weight;
}

double FleetMatcher::overlap_share_of(EntryId id) const {
  if (leaves_out_roots_ && fleet_.share(id, weight_kind_) >= root_share) return 0;
  return static_cast<double>(weight_of(id)) / overlap_weight_;
}

std::vector<EntryId> FleetMatcher::heaviest(std::vector<EntryId> functions, size_t count) const {
  const auto is_heavier = [&](EntryId a, EntryId b) {
    if (weight_of(a) != weight_of(b)) return weight_of(a) > weight_of(b);
    return std::pair(fleet_.name(a), fleet_.file(a)) < std::pair(fleet_.name(b), fleet_.file(b));
  };
  count = std::min(count, functions.size());
  std::ranges::partial_sort(functions, functions.begin() + static_cast<ptrdiff_t>(count),
                            is_heavier);
  functions.resize(count);
  return functions;
}

MatchedBenchmark FleetMatcher::match(FlatProfile benchmark, const FlatProfile* pairs) const {
  const KeyedFlatProfile functions = with_function_weights(std::move(benchmark));
  const FlatProfile& flat_profile = functions.flat_profile();
  const auto splits = splits_ ? splits_of(functions, pairs) : std::nullopt;
  const WeightKind other_kind = flat_profile.has_self ? WeightKind::self : WeightKind::inclusive;
  MatchedBenchmark result{
      .name = flat_profile.file,
      .weight = has_weight(flat_profile, weight_kind_) ? weight_kind_ : other_kind,
      .has_files = functions.has_files(),
      .has_distances = splits.has_value(),
      .group_metrics = std::vector<MetricSums>(group_names().size())};
  GroupFinder find_group(options_.groups, flat_profile);
  double listed = 0;
  double alike = 1;  // the most of the benchmark that is spent where the fleet's time can be
  std::vector<EntryId> matches;
  for (const EntryId id : flat_profile.entries.ids()) {
    if (!functions.is_weighed(id)) continue;
    const std::string_view name = functions.name(id);
    const std::string_view file = functions.file(id);
    const double share = functions.share(id, weight_kind_);
    const auto distance_from = [&](EntryId match) {
      if (!splits) return 1.0;
      if (match == no_id<EntryId>) return split_distance(splits->of(functions, id), {});
      return split_distance(splits->of(functions, id), splits_->of(fleet_, match));
    };
    listed += share;
    fleet_.find_matches(name, file, matches);
    const double self = self_share(functions, splits, id);
    double in_fleet = 0;
    for (const EntryId match : matches) in_fleet += fleet_.share(match, WeightKind::inclusive);
    alike -= std::max(self - in_fleet, 0.0);
    if (matches.empty()) {
      const uint32_t group = find_group(flat_profile.entries[id]);
      const double distance = distance_from(no_id<EntryId>);
      add_metrics(result, group, distance, 0);
      note_near_miss(name, file, result);
      if (!options_.keep_outsiders) continue;
      result.outsiders.push_back({std::string(name), std::string(file), group, share, distance});
      continue;
    }
    result.matched_share += share;
    if (file.empty() != fleet_.file(matches.front()).empty()) ++result.matched_by_name;
    // Same-named functions that it could be any of get its share in the fleet's proportions.
    double same_named = 0;
    for (const EntryId match : matches) same_named += share_of(match);
    for (const EntryId match : matches) {
      const double portion =
          same_named > 0 ? share_of(match) / same_named : 1.0 / static_cast<double>(matches.size());
      const double distance = distance_from(match);
      const double score = fleet_.share(match, WeightKind::inclusive) * portion *
                           functions.share(id, WeightKind::inclusive) / distance;
      result.links.push_back(
          {match, share > options_.min_share, share * portion, distance, score, self * portion});
    }
  }
  if (listed > 0) result.matched_share /= listed;
  settle_links(result, std::max(alike, 0.0));
  return result;
}

void FleetMatcher::note_near_miss(std::string_view name, std::string_view file,
                                  MatchedBenchmark& into) const {
  const auto closest = near_misses_.closest(name, file);
  if (!closest) return;
  const auto id = id_at<EntryId>(*closest);
  into.near_misses.emplace_back(
      id, NearMiss{std::string(fleet_.name(id)), std::string(fleet_.file(id)), std::string(name),
                   std::string(file), share_of(id)});
}

// Merges the links to one function, which has no file and so matched several. A link comes with its
// self share as its credit, and as a caller earns no more than `alike`. A table may state shares
// above 1.
void FleetMatcher::settle_links(MatchedBenchmark& benchmark, double alike) const {
  std::ranges::stable_sort(benchmark.links, {}, &FleetLink::function);
  std::vector<FleetLink> merged;
  merged.reserve(benchmark.links.size());
  for (const FleetLink& link : benchmark.links) {
    if (merged.empty() || merged.back().function != link.function) {
      merged.push_back(link);
      continue;
    }
    FleetLink& kept = merged.back();
    kept.share += link.share;
    kept.credit += link.credit;
    kept.covered |= kept.share > options_.min_share;
    kept.distance = std::min(kept.distance, link.distance);
    kept.score += link.score;
  }
  benchmark.links = std::move(merged);
  for (FleetLink& link : benchmark.links) {
    link.credit = weight_kind_ == WeightKind::self
                      ? link.share
                      : std::min(link.share, link.credit + (alike * std::max(link.share, 1.0)));
    const double own = fleet_.share(link.function, weight_kind_);
    link.overlap = overlap_share_of(link.function) * (link.credit >= own ? 1 : link.credit / own);
    add_metrics(benchmark, group_of(link.function), link.distance, link.score);
  }
}

}  // namespace proflens
