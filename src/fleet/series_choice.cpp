#include "fleet/series_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "select/events.h"
#include "select/scale.h"

namespace proflens {
namespace {

// Where a format has no events, --event names a sample type too.
void refuse_contradiction(const Profile& profile, const SeriesChoice& choice) {
  if (choice.event.empty() || choice.sample_index.empty()) return;
  if (find_events(profile, choice.event).empty() &&
      find_counted(profile, choice.event).first != find_measure(profile, choice.sample_index)) {
    throw UsageError("--event and --sample-index name different sample types");
  }
}

// The events and measures of one profile, which has the rows from `first` to `end`.
Profile profile_outline(const SeriesTable& table, size_t first, size_t end) {
  Profile outline;
  for (size_t row = first; row < end; ++row) {
    if (row == first || table.position[row] == 0) outline.events.add({.name = table.event[row]});
    if (outline.events.size() > 1) continue;
    const MeasureId measure = outline.measures.add({.name = table.measure[row]});
    if (table.is_default_measure[row] == Boolean::yes) outline.measure = measure;
  }
  return outline;
}

// Of one profile's rows.
std::vector<size_t> chosen_rows(const Store& store, const SeriesTable& table, size_t first,
                                size_t end, const SeriesChoice& choice) {
  Profile outline = profile_outline(table, first, end);
  outline.origin.file = store.path();
  std::vector<EventId> events;
  if (!choice.event.empty()) events = find_events(outline, choice.event);  // may be ambiguous
  MeasureId measure = outline.measure;
  try {
    refuse_contradiction(outline, choice);
    if (!choice.event.empty()) std::tie(measure, events) = find_counted(outline, choice.event);
    if (!choice.sample_index.empty()) measure = find_measure(outline, choice.sample_index);
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return {};
  }
  std::vector<size_t> rows;
  for (size_t row = first + index_of(measure); row < end; row += outline.measures.size()) {
    const auto event = id_at<EventId>((row - first) / outline.measures.size());
    if (choice.event.empty() ? table.is_default_event[row] == Boolean::yes
                             : std::ranges::count(events, event) > 0) {
      rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace

void select_series(Profile& profile, const SeriesChoice& choice, const Needs& needs,
                   Diagnostics& diagnostics) {
  refuse_contradiction(profile, choice);
  if (!needs.all_events || !choice.event.empty()) select_event(profile, choice.event, diagnostics);
  if (!choice.sample_index.empty())
    select_measure(profile, find_measure(profile, choice.sample_index));
  if (!needs.all_events) name_period_after_event(profile);
}

ChosenSeries choose_series(Store& store, const std::vector<BatchChoice>& batches,
                           const SeriesChoice& choice) {
  std::vector<BatchName> names;
  std::set<std::pair<std::string_view, int32_t>> profiles;
  for (const auto& [batch, numbers] : batches) {
    names.push_back(batch);
    for (const int32_t number : numbers) profiles.emplace(batch.id, number);
  }
  SeriesTable table;
  TextColumn batch_ids;
  Columns columns = table.columns();
  columns.push_back({"batch", &batch_ids});
  store.read_table(names, "series", columns);
  const auto owner = [&](size_t row) {
    return std::pair<std::string_view, int32_t>(batch_ids[row], table.profile[row]);
  };

  ChosenSeries chosen;
  std::set<std::string_view> events;
  std::set<std::string_view> measures;
  for (size_t first = 0, end = 0; first < batch_ids.size(); first = end) {
    while (end < batch_ids.size() && owner(end) == owner(first)) ++end;
    if (!profiles.contains(owner(first))) continue;
    for (size_t row = first; row < end; ++row) {
      events.insert(table.event_family[row]);
      measures.insert(table.measure[row]);
    }
    for (const size_t row : chosen_rows(store, table, first, end, choice)) {
      chosen.batch.push_back(batch_ids[row]);
      chosen.series.push_back(table.series[row]);
    }
  }
  if (!chosen.series.empty()) return chosen;
  throw Error::in_file(store.path(),
                       fmt::format("no profile has that event and sample type; the events are {}, "
                                   "and the sample types {}",
                                   fmt::join(events, ", "), fmt::join(measures, ", ")));
}

}  // namespace proflens
