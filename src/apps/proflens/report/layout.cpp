#include "apps/proflens/report/layout.h"

#include <fmt/core.h>

#include "apps/proflens/report/sort_keys.h"
#include "perf_data/header.h"

namespace proflens {
namespace {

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

void choose_fields(ReportRequest& request, KeyParser& parser) {
  ReportOptions& options = request.options;
  const FieldList keys = flattened(parser.levels(parser.sort_text()));
  FieldList shown;
  options.order.clear();
  if (!replaces_default(request.fields)) {
    shown = default_amounts(request);
    request.style.overhead_is_self = options.children;
    for (const ReportField amount : std::span(shown).first(options.children ? 2 : 1)) {
      if (std::ranges::find(keys, amount) == keys.end()) options.order.push_back(amount);
    }
  }
  append_new(shown, flattened(parser.levels(request.fields.value_or(""))));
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

void choose_levels(ReportRequest& request, KeyParser& parser) {
  FieldList placed;
  for (const ReportColumn& column : request.style.columns) {
    if (is_amount(column.field)) placed.push_back(column.field);
  }
  for (const FieldList& level : parser.levels(parser.sort_text())) {
    const size_t before = placed.size();
    append_new(placed, level);
    if (placed.size() > before)
      request.options.levels.emplace_back(placed.begin() + before, placed.end());
  }
  if (request.options.levels.empty()) throw UsageError("--hierarchy needs a sort key");
}

bool has_key_of(const ReportOptions& options, KeyDetails details) {
  return std::ranges::any_of(options.order,
                             [&](ReportField key) { return spec_of(key).details == details; });
}

// Unlike in perf, a key is enough to ask for what it shows.
void ask_for_details(const ReportRequest& request, ReadOptions& read_options) {
  const ReportOptions& options = request.options;
  const bool has_default_keys = !replaces_default(request.sort ? request.sort : request.fields);
  const bool has_branch_key = has_key_of(options, KeyDetails::branch);
  if (has_branch_key &&
      (request.branch_mode == false || request.branch_history || request.memory_mode))
    throw UsageError("the keys of branches need -b, and go with no other mode");
  if (request.branch_history) {
    read_options.branches = BranchUse::in_stacks;
    read_options.stacks = true;
  } else if (request.branch_mode == true || has_branch_key) {
    read_options.branches = BranchUse::as_samples;
  }
  read_options.memory = request.memory_mode || has_key_of(options, KeyDetails::memory);
  read_options.weighs_by_latency = request.memory_mode;
  if (!request.branch_mode && !read_options.memory)
    read_options.branches_if_recorded = BranchUse::as_samples;
  read_options.branch_cycles |= has_default_keys;
  read_options.trace_text = has_key_of(options, KeyDetails::trace);
  read_options.trace_if_only_tracepoints = has_default_keys;
  read_options.labels = !options.label_keys.empty();
  read_options.raw_trace = request.raw_trace;
  read_options.raw_labels =
      request.raw_trace || std::ranges::any_of(options.label_keys, [](const LabelKey& key) {
        return key.label.ends_with("/raw");
      });
}

void require_details(const ReportRequest& request, const Profile& profile) {
  const PerfHeader* header = profile.metadata.perf.get();
  const auto require = [&](bool is_wanted, auto has, std::string_view cause) {
    if (is_wanted &&
        (header == nullptr || std::ranges::none_of(header->events, has, &PerfEvent::attribute)))
      throw Error::in_file(profile.metadata.file, cause);
  };
  const ReportOptions& options = request.options;
  require(request.branch_mode == true || request.branch_history ||
              has_key_of(options, KeyDetails::branch),
          &Attribute::has_taken_branches, "its samples have no branch stacks; use perf record -b");
  require(request.memory_mode || has_key_of(options, KeyDetails::memory), has_memory_fields,
          "its samples have no memory accesses; use perf mem record, or perf record -d");
  require(has_key_of(options, KeyDetails::trace), &Attribute::is_tracepoint,
          "the key trace is for tracepoints, and it has none");
}

}  // namespace

ReadOptions report_read_options(const ReportRequest& request) {
  using enum ReportField;
  ReportRequest trial = request;
  KeyParser parser(trial, nullptr);
  choose_fields(trial, parser);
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
  read_options.merge_same_named = !options.has(pid) && !options.has(tid) && !options.has(tgid);
  read_options.time_step = options.has(time) ? request.time_quantum : 0;
  read_options.lines = has_graph && options.graph.key != GraphKey::function;
  read_options.addresses = request.style.verbose;
  for (const ReportField field : options.order) {
    if (const auto needed = spec_of(field).needs) read_options.*needed = true;
  }
  read_options.inlines = read_options.stacks;
  read_options.inlines_only_unwound = true;
  read_options.parameters = request.style.verbose;
  read_options.function_bounds = request.load.function_bounds;
  read_options.all_events = true;
  read_options.stacks |= !request.ignored_callees.empty();
  ask_for_details(trial, read_options);
  return read_options;
}

void settle_report_layout(ReportRequest& request, const Profile& profile) {
  ReportOptions& options = request.options;
  const ProfileMetadata& metadata = profile.metadata;
  if (profile.details.rows_are_branches && (request.asks_for_graph || request.asks_for_children)) {
    throw UsageError("branches have no callers; add --no-branch-stack or --branch-history");
  }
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
      options.has_callers[event.id] =
          metadata.has_stacks && (event.has_callers() || request.branch_history);
  }

  KeyParser parser(request, &profile);
  choose_fields(request, parser);
  require_details(request, profile);
  if (request.memory_mode) request.style.memory_keys = parser.sort_text();
  if (!metadata.has_stacks && (request.asks_for_graph || options.has(ReportField::parent))) {
    throw Error::in_file(
        metadata.file,
        fmt::format("{} needs call chains, and there are none; use perf record --call-graph dwarf",
                    request.asks_for_graph ? "-g" : "the parent key"));
  }
  describe_filters_in_style(request.load.filters, profile, request.style);
  if (request.hierarchy) {
    choose_levels(request, parser);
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
