#include "fleet/parquet/schema.h"

namespace proflens {

Columns ProfileTable::columns() {
  return {{"profile", &profile},
          {"id", &id},
          {"source", &source},
          {"format", &format},
          {"recorded", &recorded},
          {"added", &added},
          {"scale", &scale},
          {"label_keys", &label_keys},
          {"label_values", &label_values},
          {"has_stacks", &has_stacks},
          {"start_ns", &start_ns},
          {"duration_ns", &duration_ns},
          {"lost_samples", &lost_samples},
          {"period", &period},
          {"period_measure", &period_sample_type},
          {"period_unit", &period_unit},
          {"comments", &comments}};
}

Columns SeriesTable::columns() {
  return {{"series", &series},
          {"profile", &profile},
          {"event", &event},
          {"event_family", &event_family},
          {"is_default_event", &is_default_event},
          {"position", &position},
          {"measure", &sample_type},
          {"unit", &unit},
          {"is_default_measure", &is_default_sample_type},
          {"decimals", &decimals},
          {"total", &total}};
}

Columns StoredSampleTable::columns() {
  return {{"series", &series}, {"stack", &stack}, {"context", &context}, {"weight", &weight}};
}

Columns ContextTable::columns() {
  return {{"context", &context},
          {"mode", &mode},
          {"comm", &comm},
          {"last_comm", &last_comm},
          {"pid", &pid},
          {"tid", &tid},
          {"cgroup", &cgroup},
          {"label_keys", &label_keys},
          {"label_texts", &label_texts},
          {"label_numbers", &label_numbers},
          {"label_units", &label_units}};
}

Columns StackListTable::columns() {
  return {{"stack", &stack}, {"path", &path}, {"locations", &locations}};
}

Columns PathTable::columns() { return {{"path", &path}, {"shared", &shared}, {"sites", &sites}}; }

Columns SiteTable::columns() {
  return {{"site", &site}, {"module", &module}, {"functions", &functions}, {"files", &files}};
}

Columns LocationTable::columns() {
  return {{"location", &location},   {"mapping", &mapping}, {"address", &address},
          {"width", &width},         {"mode", &mode},       {"is_return", &is_return},
          {"functions", &functions}, {"files", &files},     {"lines", &lines}};
}

Columns FunctionTable::columns() {
  return {{"function", &function},
          {"hash", &hash},
          {"name", &name},
          {"system_name", &system_name},
          {"file", &file},
          {"line", &line},
          {"module", &module},
          {"start_address", &start_address},
          {"end_address", &end_address},
          {"is_resolved", &is_resolved}};
}

Columns MappingTable::columns() {
  return {{"mapping", &mapping},
          {"module", &module},
          {"start_address", &start_address},
          {"end_address", &end_address},
          {"file_offset", &file_offset},
          {"is_absolute", &is_absolute}};
}

Columns ModuleTable::columns() {
  return {{"module", &module},
          {"name", &name},
          {"path", &path},
          {"build_id", &build_id},
          {"kind", &kind}};
}

NamedTables BatchTables::all() {
  return {{"stacks", dictionary.stacks.columns()},
          {"locations", dictionary.locations.columns()},
          {"paths", dictionary.paths.columns()},
          {"samples", samples.columns()},
          {"functions", dictionary.functions.columns()},
          {"sites", dictionary.sites.columns()},
          {"profiles", profiles.columns()},
          {"series", series.columns()},
          {"contexts", dictionary.contexts.columns()},
          {"mappings", dictionary.mappings.columns()},
          {"modules", dictionary.modules.columns()}};
}

NamedTables BatchTables::needed_for(Detail detail) {
  NamedTables tables = all();
  const auto leave_out = [&](std::string_view name) {
    std::erase_if(tables, [&](const auto& table) { return table.first == name; });
  };
  if (detail == Detail::addresses) {
    leave_out("paths");
    leave_out("sites");
    return tables;
  }
  leave_out("locations");
  leave_out("mappings");
  leave_out("stacks");
  tables.push_back(
      {"stacks", {{"stack", &dictionary.stacks.stack}, {"path", &dictionary.stacks.path}}});
  return tables;
}

}  // namespace proflens
