#include "fleet/storage/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "exec/parallel.h"
#include "fleet/parquet/columns.h"
#include "fleet/parquet/dictionary.h"
#include "query/events.h"

namespace proflens {
namespace {

// As select_event chooses it: the first that has samples.
std::string default_family(const Profile& profile) {
  EventId first = profile.rows.empty() ? EventId{} : no_id<EventId>;
  for (const RowId row : profile.rows.ids()) first = std::min(first, profile.context_of(row).event);
  return event_family(profile.events[first].name);
}

Series take_series(const Profile& profile, EventId event, SampleTypeId sample_type,
                   StoredSampleTable& samples) {
  const Event& counted = profile.events[event];
  Series series{.kind = {.event = counted.name,
                         .position = sample_type,
                         .sample_type = profile.sample_types[sample_type],
                         .is_default_sample_type = sample_type == profile.sample_type},
                .total = profile.total(sample_type, event),
                .first_sample = samples.weight.size()};
  if (series.kind.sample_type.name == "period" && !counted.period_unit.empty()) {
    series.kind.sample_type.unit = counted.period_unit;
  }
  for (const RowId row : profile.rows.ids()) {
    const Weight weight = profile.weights[sample_type][row];
    if (weight == 0 || profile.context_of(row).event != event) continue;
    samples.stack.push_back(static_cast<int32_t>(profile.rows[row].stack));
    samples.context.push_back(static_cast<int32_t>(profile.rows[row].context));
    samples.weight.push_back(weight);
  }
  series.end_sample = samples.weight.size();
  return series;
}

void encode_metadata(const ProfileMetadata& metadata, ProfileTable& table) {
  table.has_stacks.push_back(boolean(metadata.has_stacks));
  table.start_ns.push_back(metadata.wall_clock_ns);
  table.duration_ns.push_back(static_cast<int64_t>(metadata.duration_ns));
  table.lost_samples.push_back(static_cast<int64_t>(metadata.lost_samples));
  table.period.push_back(metadata.period);
  table.period_sample_type.push_back(metadata.period_sample_type.name);
  table.period_unit.push_back(metadata.period_sample_type.unit);
  std::vector<std::string> comments = metadata.comments;
  if (metadata.early_ends.count > 0) comments.push_back(metadata.early_ends.text());
  table.comments.add(comments);
}

ProfileMetadata decode_metadata(const ProfileTable& table, size_t row) {
  ProfileMetadata metadata{
      .file = table.source[row],
      .format = table.format[row],
      .has_stacks = table.has_stacks[row] == Boolean::yes,
      .duration_ns = static_cast<uint64_t>(table.duration_ns[row]),
      .wall_clock_ns = table.start_ns[row],
      .lost_samples = static_cast<uint64_t>(table.lost_samples[row]),
      .period_sample_type = {table.period_sample_type[row], table.period_unit[row]},
      .period = table.period[row]};
  for (const std::string& comment : table.comments[row]) {
    if (!metadata.early_ends.add_from_text(comment)) metadata.comments.push_back(comment);
  }
  return metadata;
}

void encode_series(const Series& series, BatchTables& tables) {
  SeriesTable& table = tables.series;
  const auto number = static_cast<int32_t>(table.series.size());
  table.series.push_back(number);
  table.profile.push_back(tables.profiles.profile.back());
  table.event.push_back(series.kind.event);
  table.event_family.push_back(event_family(series.kind.event));
  table.is_default_event.push_back(boolean(series.kind.is_default_event));
  table.position.push_back(static_cast<int32_t>(series.kind.position));
  table.sample_type.push_back(series.kind.sample_type.name);
  table.unit.push_back(series.kind.sample_type.unit);
  table.is_default_sample_type.push_back(boolean(series.kind.is_default_sample_type));
  table.decimals.push_back(series.kind.sample_type.decimals);
  table.total.push_back(series.total);
  tables.samples.series.resize(series.end_sample, number);
}

void decode_series(const BatchTables& tables, std::vector<StoredProfile>& profiles) {
  const SeriesTable& table = tables.series;
  const IdColumn& owners = tables.samples.series;
  require_ids("series.profile", table.profile, profiles.size());
  size_t next_sample = 0;
  for (const int32_t row : table.series) {
    Series series{{table.event[row],
                   table.is_default_event[row] == Boolean::yes,
                   id_at<SampleTypeId>(table.position[row]),
                   {table.sample_type[row], table.unit[row], table.decimals[row]},
                   table.is_default_sample_type[row] == Boolean::yes},
                  table.total[row],
                  next_sample};
    while (next_sample < owners.size() && owners[next_sample] == row) ++next_sample;
    series.end_sample = next_sample;
    profiles[table.profile[row]].series.push_back(std::move(series));
  }
  if (next_sample != owners.size()) throw Error("samples are not in the order of their series");
}

// Every event must have the same sample types.
void require_whole_series(const StoredProfile& profile) {
  const auto& all = profile.series;
  size_t sample_types = 1;
  while (sample_types < all.size() && all[sample_types].kind.position != SampleTypeId{})
    ++sample_types;
  bool is_whole = !all.empty() && all.size() % sample_types == 0;
  for (size_t at = 0; at < all.size(); ++at) {
    const SeriesKind& kind = all[at].kind;
    is_whole &= index_of(kind.position) == at % sample_types && kind.sample_type.decimals >= 0 &&
                kind.sample_type.decimals <= 18;
  }
  if (!is_whole) throw Error("the series of profile " + profile.facts.id + " are not whole");
}

Batch decode_batch(BatchTables& tables, Detail detail) {
  require_numbered("profiles", tables.profiles.profile);
  require_numbered("series", tables.series.series);
  Batch batch{.tables = decode_dictionary(tables.dictionary, detail, tables.samples)};
  for (const int32_t row : tables.profiles.profile) {
    batch.profiles.push_back(
        {facts_at(tables.profiles, row), decode_metadata(tables.profiles, row)});
  }
  decode_series(tables, batch.profiles);
  std::ranges::for_each(batch.profiles, require_whole_series);
  batch.samples = std::move(tables.samples);
  batch.samples.series = IdColumn();
  return batch;
}

}  // namespace

Batch batch_of(Profile profile, ProfileFacts facts) {
  Batch batch;
  StoredProfile stored{std::move(facts), profile.metadata};
  stored.metadata.perf.reset();
  const std::string family = default_family(profile);
  std::vector<std::string> seen;  // an event that was recorded twice counts once
  for (const EventId event : profile.events.ids()) {
    const std::string& name = profile.events[event].name;
    const bool is_default = event_family(name) == family && std::ranges::count(seen, name) == 0;
    seen.push_back(name);
    for (const SampleTypeId sample_type : profile.sample_types.ids()) {
      stored.series.push_back(take_series(profile, event, sample_type, batch.samples));
      stored.series.back().kind.is_default_event = is_default;
    }
  }
  batch.profiles.push_back(std::move(stored));
  batch.tables = std::move(profile);
  return batch;
}

void check_scale(const StoredProfile& profile) {
  // A view multiplies by the scale's digits, and counts its decimals apart.
  auto digits = static_cast<int64_t>(profile.facts.scale);
  for (int decimals = 3; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
  for (const Series& series : profile.series) {
    if (Weight scaled = 0; !__builtin_mul_overflow(series.total, digits, &scaled)) continue;
    throw Error::in_file(
        profile.facts.source,
        fmt::format("its weight of {} times the scale {} is more than 64 bits can hold",
                    series.total, profile.facts.replicas()));
  }
}

void write_batch(Store& store, const std::string& day, Batch batch) {
  BatchTables tables{.samples = std::move(batch.samples)};
  tables.dictionary = encode_dictionary(batch.tables, tables.samples);
  batch.tables = Profile();
  derive_paths(tables.dictionary);
  for (const StoredProfile& profile : batch.profiles) {
    append_facts(profile.facts, tables.profiles);
    encode_metadata(profile.metadata, tables.profiles);
    for (const Series& series : profile.series) encode_series(series, tables);
  }
  store.publish(day, tables.all());
}

Batch read_batch(Store& store, const BatchName& name, Detail detail) {
  BatchTables tables;
  const auto files = tables.needed_for(detail);
  parallel_for(store.jobs(), files.size(), [&](size_t index) {
    store.read_file(name, files[index].first, files[index].second);
  });
  try {
    return decode_batch(tables, detail);
  } catch (const Error& error) {
    throw store.damage(name, store.shown_path(name), std::string("damaged: ") + error.what());
  }
}

ModuleNamings namings_of(const Batch& batch, const StoredProfile& profile) {
  const Profile& tables = batch.tables;
  IdVector<ModuleId, Naming> by_id(tables.modules.size(), Naming{});
  for (const Series& series : profile.series) {
    for (size_t at = series.first_sample; at < series.end_sample; ++at) {
      const double weight = std::abs(static_cast<double>(batch.samples.weight[at]));
      for (const LocationId id : tables.stacks[id_at<StackId>(batch.samples.stack[at])]) {
        const Frame& frame = tables.frames[tables.locations[id].first_frame];
        const Function& function = tables.functions[frame.function];
        Naming& naming = by_id[function.module];
        (function.resolved ? naming.named : naming.unnamed) += weight;
      }
    }
  }
  ModuleNamings namings;
  for (size_t index = 0; index < by_id.size(); ++index) {
    const auto module = id_at<ModuleId>(index);
    if (by_id[module].named + by_id[module].unnamed == 0) continue;
    Naming& naming = namings[tables.modules[module].name];
    naming.named += by_id[module].named;
    naming.unnamed += by_id[module].unnamed;
  }
  return namings;
}

std::vector<std::string> modules_that_lost_names(const ModuleNamings& before,
                                                 const ModuleNamings& after) {
  std::vector<std::string> modules;
  for (const auto& [module, now] : after) {
    const auto then = before.find(module);
    if (then != before.end() && now.named < then->second.named &&
        now.unnamed > then->second.unnamed) {
      modules.push_back(module);
    }
  }
  return modules;
}

}  // namespace proflens
