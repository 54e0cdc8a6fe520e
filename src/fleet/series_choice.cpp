#include "fleet/series_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/option.h"
#include "query/events.h"
#include "query/merge/scale.h"

namespace proflens {
namespace {

// Where a format has no events, --event names a sample type too.
void refuse_contradiction(const Profile& profile, const SeriesChoice& choice) {
  if (choice.event.empty() || choice.sample_index.empty()) return;
  if (find_events(profile, choice.event).empty() &&
      find_counted(profile, choice.event).first != find_sample_type(profile, choice.sample_index)) {
    throw UsageError(
        fmt::format("{} and {} name different sample types", Option::event, Option::sample_index));
  }
}

// The events and sample types of one profile, which has the rows from `first` to `end`.
Profile profile_outline(const SeriesTable& table, size_t first, size_t end) {
  Profile outline;
  for (size_t row = first; row < end; ++row) {
    if (row == first || table.position[row] == 0) outline.events.add({.name = table.event[row]});
    if (outline.events.size() > 1) continue;
    const SampleTypeId sample_type = outline.sample_types.add({.name = table.sample_type[row]});
    if (table.is_default_sample_type[row] == Boolean::yes) outline.sample_type = sample_type;
  }
  return outline;
}

// Of one profile's rows, and what their sample type is called. No rows if it lacks what is named.
struct ChosenRows {
  std::vector<size_t> rows;
  std::string sample_type;
};

ChosenRows chosen_rows(const Store& store, const SeriesTable& table, size_t first, size_t end,
                       const SeriesChoice& choice, bool is_scaled) {
  Profile outline = profile_outline(table, first, end);
  outline.metadata.file = store.path();
  const size_t stored_sample_types = outline.sample_types.size();
  const SampleTypeId stored_default = outline.sample_type;
  if (is_scaled && outline.sample_type == outline.sample_counts()) {
    select_sample_type(outline,
                       outline.sample_types.add({.name = std::string(scaled_samples_name)}));
  }
  std::vector<EventId> events;
  if (!choice.event.empty()) events = find_events(outline, choice.event);  // may be ambiguous
  SampleTypeId sample_type = outline.sample_type;
  try {
    refuse_contradiction(outline, choice);
    if (!choice.event.empty()) std::tie(sample_type, events) = find_counted(outline, choice.event);
    if (!choice.sample_index.empty()) sample_type = find_sample_type(outline, choice.sample_index);
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return {};
  }
  ChosenRows chosen{.sample_type = outline.sample_types[sample_type].name};
  if (index_of(sample_type) == stored_sample_types) sample_type = stored_default;
  for (size_t row = first + index_of(sample_type); row < end; row += stored_sample_types) {
    const auto event = id_at<EventId>((row - first) / stored_sample_types);
    if (choice.event.empty() ? table.is_default_event[row] == Boolean::yes
                             : std::ranges::count(events, event) > 0) {
      chosen.rows.push_back(row);
    }
  }
  return chosen;
}

// Elapsed time, heap profiles, and the other kinds that Go's runtime offers beside the CPU's.
bool counts_other_than_running(const std::string& sample_type, const std::string& unit) {
  constexpr std::array others{"alloc_objects", "inuse_objects", "objects", "goroutine",
                              "goroutines",    "contentions",   "delay",   "threadcreate"};
  return unit == "bytes" || sample_type == wall_clock_name ||
         std::ranges::count(others, sample_type) > 0;
}

using ProfilePlace = std::pair<std::string_view, int32_t>;  // its batch, and its number there

}  // namespace

void select_series(Profile& profile, const SeriesChoice& choice, const ReadOptions& read_options,
                   Diagnostics& diagnostics) {
  refuse_contradiction(profile, choice);
  if (!read_options.all_events || !choice.event.empty())
    select_event(profile, choice.event, diagnostics);
  if (!choice.sample_index.empty())
    select_sample_type(profile, find_sample_type(profile, choice.sample_index));
  if (!read_options.all_events) name_period_after_event(profile);
}

ChosenSeries choose_series(Store& store, const std::vector<CatalogEntry>& entries,
                           const SeriesChoice& choice) {
  std::vector<BatchName> names;
  for (const BatchChoice& chosen : group_by_batch(entries)) names.push_back(chosen.batch);
  std::set<ProfilePlace> profiles;
  for (const CatalogEntry& entry : entries) profiles.emplace(entry.batch.id, entry.number);
  const bool is_scaled = has_scaled_profile(entries);
  SeriesTable table;
  TextColumn batch_ids;
  Columns columns = table.columns();
  columns.push_back({"batch", &batch_ids});
  store.read_table(names, "series", columns);
  const auto owner = [&](size_t row) { return ProfilePlace(batch_ids[row], table.profile[row]); };

  ChosenSeries chosen;
  std::set<std::string_view> events;
  std::set<std::string_view> sample_types;
  for (size_t first = 0, end = 0; first < batch_ids.size(); first = end) {
    while (end < batch_ids.size() && owner(end) == owner(first)) ++end;
    if (!profiles.contains(owner(first))) continue;
    for (size_t row = first; row < end; ++row) {
      events.insert(table.event_family[row]);
      sample_types.insert(table.sample_type[row]);
    }
    const auto [rows, sample_type] = chosen_rows(store, table, first, end, choice, is_scaled);
    for (const size_t row : rows) {
      chosen.profile.push_back(table.profile[row]);
      chosen.event.push_back(table.event[row]);
      chosen.sample_type.push_back(sample_type);
      chosen.unit.push_back(table.unit[row]);
      chosen.batch.push_back(batch_ids[row]);
      chosen.series.push_back(table.series[row]);
    }
  }
  if (!chosen.series.empty()) return chosen;
  throw Error::in_file(store.path(),
                       fmt::format("no profile has that event and sample type; the events are {}, "
                                   "and the sample types {}",
                                   fmt::join(events, ", "), fmt::join(sample_types, ", ")));
}

std::vector<CatalogEntry> profiles_for_view(Store& store, std::vector<CatalogEntry> entries,
                                            const SeriesChoice& choice, Diagnostics& diagnostics) {
  if (entries.size() == 1) return entries;
  const ChosenSeries series = choose_series(store, entries, choice);
  std::set<ProfilePlace> kept;
  std::set<std::string_view> others;
  const bool is_default = choice.event.empty() && choice.sample_index.empty();
  for (size_t row = 0; row < series.batch.size(); ++row) {
    const std::string& counted = counted_name(series.event[row], series.sample_type[row]);
    if (is_default && counts_other_than_running(counted, series.unit[row])) {
      others.insert(counted);
    } else {
      kept.emplace(series.batch[row], series.profile[row]);
    }
  }
  const size_t count = entries.size();
  if (kept.empty() || kept.size() == count) return entries;
  std::erase_if(entries, [&](const CatalogEntry& entry) {
    return !kept.contains({entry.batch.id, entry.number});
  });
  const Option choosing = others.contains(wall_clock_name) ? Option::event : Option::sample_index;
  const std::string reason =
      is_default ? fmt::format("count {} (choose with {})", fmt::join(others, ", "), choosing)
                 : "lack that event or sample type";
  diagnostics.note(fmt::format("{}: left out {} of {} profiles, which {}", store.path(),
                               count - kept.size(), count, reason));
  return entries;
}

}  // namespace proflens
