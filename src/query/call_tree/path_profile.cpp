#include "query/call_tree/path_profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/arena.h"
#include "base/hash.h"
#include "base/option.h"
#include "model/sample_type.h"
#include "query/summarize.h"

namespace proflens {
namespace {

using KeysOfFunctions = IdVector<FunctionId, FunctionKeyId>;

// Of the functions that are on some row's stack.
HashSet<std::string_view> names_without_file(const std::vector<const Profile*>& profiles) {
  HashSet<std::string_view> names;
  for (const Profile* profile : profiles) {
    IdVector<LocationId, uint8_t> is_reached(profile->locations.size());
    for (const RowId row : profile->rows.ids()) {
      if (profile->weight_of(row) == 0) continue;
      for (const LocationId location : profile->stack_of(row)) is_reached[location] = 1;
    }
    for (const LocationId location : is_reached.ids()) {
      if (is_reached[location] == 0) continue;
      for (const Frame& frame : profile->frames_of(location)) {
        if (profile->functions[frame.function].file != StringId{}) continue;
        names.insert(profile->name_of(frame.function));
      }
    }
  }
  return names;
}

// `home_of(name, module, file)` is what tells functions of one name apart.
template <class HomeOf>
std::vector<KeysOfFunctions> add_function_keys(const std::vector<const Profile*>& profiles,
                                               const HomeOf& home_of, PathProfile& paths) {
  struct Candidate {
    std::string_view name, home, module, file;
    FrameKind kind;
    FunctionKeyId* id;
  };
  std::vector<KeysOfFunctions> ids(profiles.size());
  std::vector<Candidate> candidates;
  for (size_t index = 0; index < profiles.size(); ++index) {
    const Profile& profile = *profiles[index];
    ids[index].resize(profile.functions.size());
    for (const FunctionId id : profile.functions.ids()) {
      const Function& function = profile.functions[id];
      const std::string_view name = profile.name_of(id);
      const std::string_view file = profile.strings[function.file];
      const std::string_view module = function.module == unknown_module
                                          ? std::string_view()
                                          : profile.modules[function.module].name;
      candidates.push_back(
          {name, home_of(name, module, file), module, file, function.kind, &ids[index][id]});
    }
  }
  std::ranges::sort(candidates, {}, [](const Candidate& c) {
    return std::tie(c.name, c.home, c.module, c.file, c.kind);
  });
  paths.function_keys.add({.name = "all"});
  const Candidate* last = nullptr;
  for (const Candidate& candidate : candidates) {
    if (last == nullptr || last->name != candidate.name || last->home != candidate.home) {
      paths.function_keys.add({std::string(candidate.name), std::string(candidate.module),
                               std::string(candidate.file), candidate.kind});
    }
    last = &candidate;
    *candidate.id = id_at<FunctionKeyId>(paths.function_keys.size() - 1);
  }
  return ids;
}

IdVector<ContextId, uint32_t> add_path_threads(const Profile& profile, PathProfile& paths) {
  IdVector<ContextId, uint32_t> thread_of(profile.contexts.size(), UINT32_MAX);
  HashMap<std::array<uint32_t, 2>, uint32_t> known;
  std::vector<uint64_t> named_at;
  for (const Row& row : profile.rows) {
    const Context& context = profile.contexts[row.context];
    uint32_t& thread = thread_of[row.context];
    if (thread == UINT32_MAX) {
      // A thread that renames itself stays one thread.
      const StringId known_as = context.tid < 0 ? context.comm : StringId{};
      const auto [found, is_new] =
          known.try_emplace({static_cast<uint32_t>(context.tid), static_cast<uint32_t>(known_as)},
                            static_cast<uint32_t>(paths.threads.size()));
      thread = found->second;
      if (is_new) paths.threads.push_back({.tid = context.tid, .pid = context.pid});
      named_at.resize(paths.threads.size());
    }
    if (row.first_time < named_at[thread]) continue;
    named_at[thread] = row.first_time;
    const bool has_last = context.tid >= 0 && context.last_comm != StringId{};
    paths.threads[thread].name = profile.strings[has_last ? context.last_comm : context.comm];
  }
  return thread_of;
}

bool has_negative_weight(const Profile& profile, SampleTypeId column) {
  return std::ranges::any_of(profile.weights[column], [](Weight weight) { return weight < 0; });
}

void refuse_negative_weights(const Profile& profile) {
  if (!has_negative_weight(profile, profile.sample_type)) return;
  throw Error::in_file(profile.metadata.file,
                       fmt::format("negative weights cannot be drawn; compare the two profiles "
                                   "that they came from with `flame {}` or `diff {}`",
                                   Option::base, Option::html));
}

PathSeries empty_series(const Profile& profile, EventId event, SampleTypeId column) {
  const Event& source = profile.events[event];
  PathSeries series{source.name, profile.sample_types[column], event, column};
  if (series.sample_type.name != "period") {
    if (profile.events.size() == 1) series.name = series.sample_type.name;
  } else if (!source.period_unit.empty()) {
    series.sample_type.unit = source.period_unit;
  }
  if (series.name.empty()) series.name = series.sample_type.name;
  series.total = profile.total(column, event);
  return series;
}

// A recording has one series an event; a pprof file has one event, and a series a sample type.
std::vector<PathSeries> series_to_offer(const Profile& profile) {
  std::vector<PathSeries> all;
  for (const EventId event : profile.events.ids()) {
    all.push_back(empty_series(profile, event, profile.sample_type));
  }
  if (all.size() == 1 && all[0].sample_type.name != "period") {
    for (const SampleTypeId column : profile.sample_types.ids()) {
      if (column == profile.sample_type || has_negative_weight(profile, column)) continue;
      all.push_back(empty_series(profile, EventId{}, column));
    }
  }
  const PathSeries first = all[0];
  std::erase_if(all, [](const PathSeries& series) { return series.total == 0; });
  if (all.empty()) all.push_back(first);
  return all;
}

// A count of samples is not a count of cycles, although both have the unit "count".
bool are_alike_sample_types(const SampleType& one, const SampleType& other) {
  const auto first = find_scaled_unit(one.unit);
  const auto second = find_scaled_unit(other.unit);
  if (first && second) return first->dimension == second->dimension;
  return one.unit == other.unit && one.name == other.name;
}

// Besides its own weight, a single sample has only a count of one.
TimedWeight weight_in_series(TimedWeight own, const PathSeries& series, SampleTypeId counts) {
  return series.column == counts ? TimedWeight{own.time, 1} : own;
}

void add_single_samples(const Profile& profile, const IdVector<StackId, CallNodeId>& path_of,
                        const IdVector<ContextId, uint32_t>& thread_of, PathSeries& series) {
  const Waits waits(profile);
  const IdVector<RowId, uint8_t> is_lasting = lasting_rows(profile);
  const SampleTypeId counts = profile.sample_counts();
  for (const TimedSample& sample : profile.samples) {
    const Row& row = profile.rows[sample.row];
    const auto [time, weight, lasts] =
        weight_in_series({sample.time, sample.weight, is_lasting[sample.row] != 0}, series, counts);
    if (profile.contexts[row.context].event != series.event || weight == 0) continue;
    series.samples.push_back({path_of[row.stack], thread_of[row.context], time, weight, lasts,
                              lasts ? waits.of(sample.row).reason : WaitReason::none});
  }
}

}  // namespace

void finish_paths(CallTreeBuilder builder, PathProfile& paths, unsigned jobs) {
  const IdVector<CallNodeId, CallNodeId> placed = std::move(builder).finish(paths.tree, jobs);
  for (PathSeries& series : paths.series) {
    for (PathSample& sample : series.samples) sample.path = placed[sample.path];
  }
}

std::string PathThread::label() const {
  if (tid < 0) return name.empty() ? "unknown thread" : name;
  return fmt::format("{} ({})", name.empty() ? "thread" : name, tid);
}

PathProfile path_profile(const Profile& profile, unsigned jobs) {
  refuse_negative_weights(profile);
  PathProfile paths{.file = profile.metadata.file,
                    .has_callers = profile.metadata.has_stacks,
                    .series = series_to_offer(profile)};
  const auto by_module = [](auto /*name*/, auto module, auto /*file*/) { return module; };
  paths.key_of_function = std::move(add_function_keys({&profile}, by_module, paths)[0]);
  CallTreeBuilder builder(paths.function_keys.size());
  const IdVector<StackId, CallNodeId> path_of = builder.add_stacks(profile, paths.key_of_function);
  const IdVector<ContextId, uint32_t> thread_of = add_path_threads(profile, paths);
  for (PathSeries& series : paths.series) {
    if (!profile.samples.empty()) {
      add_single_samples(profile, path_of, thread_of, series);
      continue;
    }
    if (profile.events.size() == 1) reserve_in_huge_pages(series.samples, profile.rows.size());
    for (const RowId id : profile.rows.ids()) {
      const Row& row = profile.rows[id];
      const Context& context = profile.contexts[row.context];
      const Weight weight = profile.weights[series.column][id];
      if (context.event != series.event || weight == 0) continue;
      series.samples.push_back({path_of[row.stack], thread_of[row.context], context.time, weight});
    }
  }
  finish_paths(std::move(builder), paths, jobs);
  return paths;
}

ContextWeights weigh_contexts(const Profile& profile) {
  ContextWeights weights;
  for (const auto& column : profile.weights) {
    auto& sums = weights.emplace_back(profile.contexts.size());
    for (const RowId row : profile.rows.ids())
      add_weight(sums[profile.rows[row].context], column[row]);
  }
  return weights;
}

void date_filtered_weight(PathProfile& paths, const Profile& profile,
                          const ContextWeights& unfiltered) {
  const ContextWeights kept = weigh_contexts(profile);
  for (PathSeries& series : paths.series) {
    for (const ContextId id : unfiltered[series.column].ids()) {
      const Context& context = profile.contexts[id];
      const Weight removed = unfiltered[series.column][id] - kept[series.column][id];
      if (context.event == series.event && removed > 0) {
        series.filtered_out.push_back({context.time, removed});
      }
    }
  }
}

std::vector<UnfilteredSample> unfiltered_samples(const Profile& profile) {
  const IdVector<RowId, uint8_t> is_lasting = lasting_rows(profile);
  std::vector<UnfilteredSample> samples;
  samples.reserve(profile.samples.size());
  for (const TimedSample& sample : profile.samples) {
    samples.push_back({{sample.time, sample.weight, is_lasting[sample.row] != 0},
                       sample.thread,
                       profile.rows[sample.row].context});
  }
  return samples;
}

// Filters keep the order of samples, so one pass finds those that are gone.
void date_filtered_samples(PathProfile& paths, const Profile& profile,
                           const std::vector<UnfilteredSample>& unfiltered) {
  const SampleTypeId counts = profile.sample_counts();
  auto kept = profile.samples.begin();
  for (const auto& [own, thread, context] : unfiltered) {
    const EventId event = profile.contexts[context].event;
    if (kept != profile.samples.end() && kept->time == own.time && kept->weight == own.weight &&
        kept->thread == thread && profile.context_of(kept->row).event == event) {
      ++kept;
      continue;
    }
    for (PathSeries& series : paths.series) {
      if (series.event == event)
        series.filtered_out.push_back(weight_in_series(own, series, counts));
    }
  }
}

PathProfile compared_path_profile(const PathSide& after, const PathSide& before, bool by_share,
                                  unsigned jobs) {
  const std::array sides{after, before};
  std::vector<const Profile*> profiles;
  for (const PathSide& side : sides) {
    profiles.insert(profiles.end(), side.profiles.begin(), side.profiles.end());
  }
  PathProfile paths{.file = profiles[0]->metadata.file, .threads = {PathThread{}}};
  const HashSet<std::string_view> fileless = names_without_file(profiles);
  const auto by_file = [&](std::string_view name, auto /*module*/, std::string_view file) {
    return fileless.contains(name) ? std::string_view() : file;
  };
  const std::vector<KeysOfFunctions> function_keys = add_function_keys(profiles, by_file, paths);
  CallTreeBuilder builder(paths.function_keys.size());
  size_t next = 0;
  for (const PathSide& side : sides) {
    const Profile& first = *side.profiles[0];
    PathSeries series{side.name, empty_series(first, EventId{}, first.sample_type).sample_type};
    for (uint32_t run = 0; run < side.profiles.size(); ++run) {
      const Profile* profile = side.profiles[run];
      refuse_negative_weights(*profile);
      paths.has_callers |= profile->metadata.has_stacks;
      const auto path_of = builder.add_stacks(*profile, function_keys[next++]);
      add_weight(series.total, profile->total(profile->sample_type));
      for (const RowId row : profile->rows.ids()) {
        series.samples.push_back({.path = path_of[profile->rows[row].stack],
                                  .thread = run,
                                  .weight = profile->weight_of(row)});
      }
    }
    paths.series.push_back(std::move(series));
  }
  finish_paths(std::move(builder), paths, jobs);
  const bool alike =
      are_alike_sample_types(paths.series[0].sample_type, paths.series[1].sample_type);
  paths.comparison = by_share || !alike ? PathComparison::by_share : PathComparison::by_weight;
  return paths;
}

double base_factor(const PathProfile& paths) {
  const PathSeries& after = paths.series[0];
  const PathSeries& before = paths.series[1];
  if (paths.comparison == PathComparison::by_share)
    return percent_of(after.total, before.total) / 100;
  return units_per_path_weight(before.sample_type) / units_per_path_weight(after.sample_type);
}

double units_per_path_weight(const SampleType& sample_type) {
  const auto unit = find_scaled_unit(sample_type.unit);
  return (unit ? unit->factor : 1) * std::pow(10.0, -sample_type.decimals);
}

// A listing has no stacks, so each function is a child of the root.
PathProfile path_profile(const FlatProfile& flat_profile) {
  if (!flat_profile.has_self && !flat_profile.has_inclusive) {
    throw Error::in_file(flat_profile.file, "it has calls, but no weights of functions to show");
  }
  PathProfile paths = path_profile(listing_as_profile(flat_profile), 1);
  const auto key_of_function = [&](EntryId id) {
    return paths.key_of_function[id_at<FunctionId>(index_of(id))];
  };
  paths.is_listing = true;
  paths.has_self = flat_profile.has_self;
  paths.has_callers = flat_profile.has_inclusive;
  PathSeries& series = paths.series[0];
  if (flat_profile.has_inclusive) {
    IdVector<FunctionKeyId, FlatEntry> sums(paths.function_keys.size());
    for (const EntryId id : flat_profile.entries.ids()) {
      add_listed_entry(sums[key_of_function(id)], flat_profile.entries[id], flat_profile.total);
    }
    for (const FlatEntry& sum : sums) series.listed_inclusive.add(sum.inclusive);
  }
  for (const FlatCall& call : flat_profile.calls) {
    series.listed_calls.push_back(
        {key_of_function(call.caller), key_of_function(call.callee), call.weight});
  }
  return paths;
}

}  // namespace proflens
