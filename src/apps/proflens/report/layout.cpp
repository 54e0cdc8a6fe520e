#include "apps/proflens/report/layout.h"

#include <fmt/core.h>

#include "perf_data/header.h"

namespace proflens {
namespace {

using FieldList = std::vector<ReportField>;

// Keys in braces share a level of a hierarchy.
std::vector<FieldList> parse_field_levels(std::string_view text) {
  std::vector<FieldList> levels;
  for (bool in_braces = false; !text.empty();) {
    const size_t end = std::min(text.find_first_of("{}, +"), text.size());
    if (end > 0 && !in_braces) levels.emplace_back();
    if (end > 0) levels.back().push_back(field_named(text.substr(0, end)));
    if (end == text.size()) break;
    if (text[end] == '{') levels.emplace_back();
    if (text[end] == '{' || text[end] == '}') in_braces = text[end] == '{';
    text.remove_prefix(end + 1);
  }
  return levels;
}

void append_new(FieldList& list, const FieldList& more) {
  for (const ReportField field : more) {
    if (std::ranges::find(list, field) == list.end()) list.push_back(field);
  }
}

FieldList flattened(const std::vector<FieldList>& levels) {
  FieldList fields;
  for (const FieldList& level : levels) append_new(fields, level);
  return fields;
}

// A list that starts with '+' adds to the default.
bool replaces_default(const std::optional<std::string>& list) {
  return list && !list->starts_with('+');
}

std::vector<FieldList> sort_levels(const ReportRequest& request, bool has_comms) {
  std::string keys = request.sort.value_or("");
  if (request.sort ? !replaces_default(request.sort) : !replaces_default(request.fields)) {
    keys.insert(0, has_comms ? "comm,dso,symbol" : "dso,symbol");
  }
  return parse_field_levels(keys + (request.asks_for_parent ? ",parent" : ""));
}

FieldList default_amounts(const ReportRequest& request) {
  using enum ReportField;
  const bool for_programs = request.format != TableFormat::text;
  FieldList amounts{overhead};
  if (request.options.children) amounts = {children, overhead};
  if (request.show_modes) append_new(amounts, {system, user});
  if (request.show_samples || for_programs) amounts.push_back(samples);
  if (request.show_period || for_programs) amounts.push_back(period);
  return amounts;
}

void choose_fields(ReportRequest& request, bool has_comms) {
  ReportOptions& options = request.options;
  const FieldList keys = flattened(sort_levels(request, has_comms));
  FieldList shown;
  options.order.clear();
  if (!replaces_default(request.fields)) {
    shown = default_amounts(request);
    request.style.overhead_is_self = options.children;
    for (const ReportField amount : std::span(shown).first(options.children ? 2 : 1)) {
      if (std::ranges::find(keys, amount) == keys.end()) options.order.push_back(amount);
    }
  }
  append_new(shown, flattened(parse_field_levels(request.fields.value_or(""))));
  append_new(shown, keys);
  append_new(options.order, keys);
  append_new(options.order, shown);
  if (shown.empty()) throw UsageError("--fields names no field");
  request.style.columns.clear();
  for (const ReportField field : shown) request.style.columns.push_back({field});
}

void describe_filters_in_style(const Filters& filters, const Profile& profile, ReportStyle& style) {
  style.time_slices = filters.time_text;
  style.has_dso_filter = !filters.dsos.empty();
  // They pass --symbols by the function that holds them, but have rows under their own names.
  const bool has_marked_inlines =
      std::ranges::count(profile.functions, FrameKind::inlined, &Function::kind) > 0;
  for (ReportColumn& column : style.columns) {
    std::vector<std::string> values;
    if (column.field == ReportField::comm) values = expand_comms(profile, filters.comms);
    if (column.field == ReportField::dso) values = filters.dsos;
    if (column.field == ReportField::symbol && !has_marked_inlines) values = filters.symbols;
    if (values.size() == 1) column.only_value = values[0];
  }
}

// A filter with one value makes its column needless, unless no other key would be left.
void elide_columns(ReportRequest& request) {
  const auto is_fixed = [](const ReportColumn& column) { return column.only_value.has_value(); };
  std::vector<ReportColumn>& columns = request.style.columns;
  const auto stays = [&](const ReportColumn& column) {
    return !is_amount(column.field) && !is_fixed(column);
  };
  if (std::ranges::none_of(columns, stays)) return;
  for (ReportColumn& column : columns) column.elided = is_fixed(column);
}

void choose_levels(ReportRequest& request, bool has_comms) {
  FieldList placed;
  for (const ReportColumn& column : request.style.columns) {
    if (is_amount(column.field)) placed.push_back(column.field);
  }
  for (const FieldList& level : sort_levels(request, has_comms)) {
    const size_t before = placed.size();
    append_new(placed, level);
    if (placed.size() > before)
      request.options.levels.emplace_back(placed.begin() + before, placed.end());
  }
  if (request.options.levels.empty()) throw UsageError("--hierarchy needs a sort key");
}

}  // namespace

ReadOptions report_read_options(const ReportRequest& request) {
  using enum ReportField;
  ReportRequest trial = request;
  choose_fields(trial, true);
  const ReportOptions& options = trial.options;
  if (options.with_parent_only && !options.has(parent)) {
    throw UsageError("-x needs -p REGEX or --sort parent");
  }
  const bool has_graph =
      options.graph.mode != GraphMode::none && request.format == TableFormat::text;
  ReadOptions read_options;
  read_options.stacks = has_graph || (options.children && !request.hierarchy);
  read_options.recorded_chains = true;
  read_options.threads = true;
  read_options.merge_same_named = !options.has(pid) && !options.has(tid);
  read_options.time_step = options.has(time) ? request.time_quantum : 0;
  read_options.lines = has_graph && options.graph.key != GraphKey::function;
  for (const ReportField field : options.order) {
    if (const auto needed = spec_of(field).needs) read_options.*needed = true;
  }
  read_options.inlines = read_options.stacks;
  read_options.inlines_only_unwound = true;
  read_options.addresses = request.style.verbose;
  read_options.parameters = request.style.verbose;
  read_options.function_bounds = request.load.function_bounds;
  read_options.all_events = true;
  return read_options;
}

void settle_report_layout(ReportRequest& request, const Profile& profile) {
  ReportOptions& options = request.options;
  const ProfileMetadata& metadata = profile.metadata;
  options.graph.callers_first =
      request.inverted || request.callers_first.value_or(options.children);
  // perf chooses its columns before it knows that a pipe has call chains.
  const bool is_pipe = metadata.perf && metadata.perf->is_pipe;
  options.children = options.children && metadata.has_stacks && !request.hierarchy &&
                     (!is_pipe || request.asks_for_children);
  if (!metadata.has_stacks || request.format != TableFormat::text)
    options.graph.mode = GraphMode::none;
  if (request.max_stack) {
    options.max_stack = *request.max_stack;
    options.graph.print_depth = SIZE_MAX;
  }
  options.full_paths = request.style.verbose;
  options.jobs = request.load.jobs;
  options.has_callers.assign(profile.events.size(), metadata.has_stacks);
  if (metadata.perf && metadata.perf->events.size() == profile.events.size()) {
    for (const PerfEvent& event : metadata.perf->events)
      options.has_callers[event.id] = event.has_callers();
  }

  const bool has_comms =
      metadata.perf || std::ranges::any_of(profile.contexts, [](const Context& context) {
        return context.comm != StringId{};
      });
  choose_fields(request, has_comms);
  if (!metadata.has_stacks && (request.asks_for_graph || options.has(ReportField::parent))) {
    throw Error::in_file(
        metadata.file,
        fmt::format("{} needs call chains, and there are none; use perf record --call-graph dwarf",
                    request.asks_for_graph ? "-g" : "the parent key"));
  }
  describe_filters_in_style(request.load.filters, profile, request.style);
  if (request.hierarchy) {
    choose_levels(request, has_comms);
  } else {
    elide_columns(request);
  }
  std::vector<ReportColumn>& columns = request.style.columns;
  for (size_t index = 0; index < std::min(columns.size(), request.widths.size()); ++index) {
    columns[index].forced_width = request.widths[index];
  }
  request.style.graphs_skip_own_symbol =
      !request.fields && request.sort && request.sort->starts_with("sym");
}

}  // namespace proflens
