#include "views/report/tables.h"

namespace proflens {
namespace {

struct TableSlot {
  size_t table;
  uint32_t event_index;
};

IdVector<EventId, TableSlot> lay_out_tables(const ReportInput& input,
                                            std::vector<ReportTable>& tables) {
  const auto& events = input.profile.events;
  const Grouping grouping = input.options.grouping;
  const bool any_group = std::ranges::any_of(
      events, [](const Event& event) { return event.group_leader != no_id<EventId>; });
  IdVector<EventId, TableSlot> slots;
  for (const EventId id : events.ids()) {
    EventId leader = grouping == Grouping::none ? id : std::min(id, events[id].group_leader);
    if (grouping == Grouping::all_events && !any_group) leader = EventId{};
    if (leader == id) tables.emplace_back();
    const size_t index = leader == id ? tables.size() - 1 : slots[leader].table;
    ReportTable& table = tables[index];
    slots.add({index, static_cast<uint32_t>(table.events.size())});
    table.events.push_back(id);
    table.is_recorded_group = any_group && table.events.size() > 1;

    const auto& filtered_out = events[id].filtered_out;
    if (leader == id && !filtered_out.empty())
      table.graph_total = filtered_out[input.profile.sample_type];
    const bool counts = !input.options.relative && !filtered_out.empty();
    table.totals.push_back(counts ? filtered_out[input.profile.sample_type] : 0);
    if (counts && input.sample_counts != no_id<SampleTypeId>) {
      add_weight(table.samples, filtered_out[input.sample_counts]);
    }
  }
  return slots;
}

}  // namespace

std::vector<ReportTable> report_tables(const ReportInput& input) {
  const Profile& profile = input.profile;
  std::vector<ReportTable> tables;
  const auto slots = lay_out_tables(input, tables);
  std::vector<bool> has_rows(tables.size());
  if (tables.size() == 1) tables[0].rows.reserve(profile.rows.size());
  for (const RowId row : profile.rows.ids()) {
    if (input.options.resolved_only && !input.chains.frames()[input.chains.leaf(row)].resolved())
      continue;
    const auto [index, event_index] = slots[profile.context_of(row).event];
    ReportTable& table = tables[index];
    has_rows[index] = true;
    if (event_index == 0) add_weight(table.graph_total, profile.weight_of(row));
    const bool passes = !input.options.with_parent_only || !input.keys.parent({.row = row}).empty();
    if (passes) table.rows.push_back({.row = row, .event_index = event_index});
    if (passes || !input.options.relative) {
      add_weight(table.totals[event_index], profile.weight_of(row));
      add_weight(table.samples, input.samples_in(row));
    }
  }

  std::vector<ReportTable> filled;
  for (size_t index = 0; index < tables.size(); ++index) {
    ReportTable& table = tables[index];
    const auto was_filtered = [&](EventId id) { return !profile.events[id].filtered_out.empty(); };
    const bool is_empty = !has_rows[index] && std::ranges::none_of(table.events, was_filtered);
    if (is_empty && !input.options.shows_empty_events) continue;
    for (const Weight total : table.totals) add_weight(table.period, total);
    assign_sample_keys(input, table.rows);
    table.entries = sum_entries(input, table.rows, table.events.size());
    table.lines = arrange_entries(input, table.entries, table.totals[0]);
    filled.push_back(std::move(table));
  }
  return filled;
}

}  // namespace proflens
