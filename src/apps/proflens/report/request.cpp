#include "apps/proflens/report/request.h"

#include <fmt/core.h>

#include <map>

#include "apps/proflens/perf/perf_flags.h"
#include "apps/proflens/report/perf_config.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"

namespace proflens {
namespace {

uint64_t parse_time_quantum(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::map<std::string_view, uint64_t> units{
      {"", 1}, {"ns", 1}, {"us", 1000}, {"ms", 1'000'000}, {"s", 1'000'000'000}};
  const auto count = parse_integer<uint32_t>(text.substr(0, digits));
  const auto unit = units.find(trim(text.substr(digits)));
  if (count.value_or(0) == 0 || unit == units.end())
    throw UsageError("expected a time such as 10ms");
  return *count * unit->second;
}

// Sets `target` if `word` is the start of one of `names`, which are in the order of its values.
template <class T>
bool take_keyword(std::string_view word, std::initializer_list<std::string_view> names, T& target) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  if (found != names.end()) target = static_cast<T>(found - names.begin());
  return found != names.end();
}

void add_column_flags(CommandLine& line, ReportRequest& request) {
  ReportOptions& options = request.options;
  line.section("Rows and columns");
  line.option("-s,--sort", "KEYS", request.sort,
              field_names(false) + ", or a label or a field of a tracepoint");
  line.option("-F,--fields", "FIELDS", request.fields, "Those, and " + field_names(true));
  line.flag(
      "--children", [&] { options.children = request.asks_for_children = true; },
      "Add callees' weight to their callers (the default with call chains)");
  line.flag("!--no-children", options.children, "Show self weight only");
  line.flag("-n,--show-nr-samples", request.show_samples, "Add a column of sample counts");
  line.flag("--show-total-period", request.show_period, "Add a column of summed periods");
  line.flag("--show-cpu-utilization,--showcpuutilization", request.show_modes,
            "Add columns for kernel and user mode");
  line.flag(
      "--group", [&] { options.grouping = Grouping::all_events; }, "Show events side by side");
  line.flag("--no-group", [&] { options.grouping = Grouping::none; }, "One table for each event");
  line.option("--group-sort-idx", "N", options.sorted_event,
              "Sort a group's table by its Nth event, from 0");
  line.flag("--no-skip-empty", options.shows_empty_events,
            "Give events without samples a table too");
  line.flag("!--skip-empty", options.shows_empty_events, "Leave those out (the default)");
  line.flag("-H,--hierarchy", request.hierarchy, "Nest the rows, one level for each sort key");
  line.option(
      "--percent-limit", "PERCENT",
      [&](const std::string& text) {
        options.graph.threshold = options.percent_limit = parse_percent(text);
      },
      "Leave out smaller rows and branches");
  line.choice("--percentage", options.relative, {{"absolute", false}, {"relative", true}},
              "Whether hidden samples count towards 100%");
  line.option("--limit,--max-rows", "N", options.max_rows, "The most rows to show for each event");
  line.option(
      "--time-quantum", "TIME",
      [&](const std::string& text) { request.time_quantum = parse_time_quantum(text); },
      "The bucket of the time key (default: 100ms)");
}

void add_graph_flags(CommandLine& line, ReportRequest& request) {
  line.section("Call graphs");
  line.optional_value(
      "-g,--call-graph", "SPEC", [&](const std::string& text) { parse_graph_flag(text, request); },
      "Any of graph|fractal|flat|folded|none, a threshold, a print limit, "
      "caller|callee, function|address|srcline, percent|period|count");
  line.flag("--no-call-graph", [&] { parse_graph_flag("none", request); }, "The same as -g none");
  line.flag("-G,--inverted", request.inverted, "Start graphs at the outermost caller");
  line.option("--max-stack", "N", request.max_stack,
              "Use and print at most N frames of a stack (default: use all, print 127)");
  line.option("--ignore-callees", "REGEX", request.ignored_callees,
              "Count all that a matching function calls as its own");
}

void add_detail_flags(CommandLine& line, ReportRequest& request) {
  line.section("Branches, memory and tracepoints");
  line.flag(
      "-b,--branch-stack", [&] { request.branch_mode = true; },
      "Count taken branches (the default for a file of perf record -b)");
  line.flag(
      "--no-branch-stack", [&] { request.branch_mode = false; },
      "Count samples, even in such a file");
  line.flag("--branch-history", request.branch_history,
            "Show the branches that led to each sample, as its call graph");
  line.flag("--mem-mode", request.memory_mode, "Weigh by latency, and show what was accessed");
  line.flag("--raw-trace", request.raw_trace, "Show the fields of tracepoints as they were stored");
}

void add_report_filter_flags(CommandLine& line, ReportRequest& request, bool is_mem) {
  line.section("Samples");
  line.option(
      is_mem ? "--parent" : "-p,--parent", "REGEX",
      [&](const std::string& text) {
        request.options.parent_pattern = text;
        request.asks_for_parent = true;
      },
      "Add a column with the first frame that matches");
  line.flag(is_mem ? "--exclude-other" : "-x,--exclude-other", request.options.with_parent_only,
            "Only samples that have such a frame");
  line.flag("-U,--hide-unresolved", request.options.resolved_only,
            "Only addresses that have a symbol");
  line.option("--symbol-filter", "TEXT", request.options.symbol_part,
              "Only rows whose symbol contains this");
  line.flag("--function-bounds", request.load.function_bounds,
            "Give stripped code a row for each function, not for each address");
}

void add_style_flags(CommandLine& line, ReportRequest& request, bool is_mem) {
  ReportStyle& style = request.style;
  line.section("Output");
  add_format_flag(line, request.format);
  line.option(is_mem ? "-x,--field-separator" : "-t,--field-separator", "TEXT", style.separator,
              "Put this between columns");
  line.option(
      "-w,--column-widths", "WIDTHS",
      [&](const std::string& text) {
        const auto widths = parse_integers<uint16_t>(text);
        request.widths.assign(widths.begin(), widths.end());
      },
      "Fix the widths of the first columns");
  line.flag("-q,--quiet", style.quiet, "No headings, notes or warnings");
  line.flag("-v,--verbose", style.verbose, "Show addresses, paths and parameter lists");
  line.optional_value(
      "--stdio-color", "always|never|auto",
      [&](const std::string& text) {
        if (text.empty()) {
          request.colour = ColourMode::always;
        } else if (!take_keyword(text, {"auto", "always", "never"}, request.colour)) {
          throw UsageError("expected always, never or auto");
        }
      },
      "Colour large percentages");
  line.flag("--header", request.header, "Start with what the recording says about itself");
  line.flag("--header-only", request.header_only, "Show only that");
  line.flag("--stats", request.stats, "Count the records of each type");
  line.flag("-I,--show-info", request.show_topology,
            "Add the processors, caches and memory to the header");
  line.flag(is_mem ? "--threads" : "-T,--threads", request.thread_counts,
            "End with what perf record -s counted for each thread");
  line.flag("--full-source-path", request.options.full_source_paths,
            "Name source files with their folders");
  line.flag("--ns", request.options.nanoseconds, "Print times with nine decimals");
  add_demangle_flags(line, request.mangled_names);
  line.flag(
      "--stdio,--no-itrace,-f,--force,-m,--modules", [] {},
      "These ask perf for what this report always does");
  // Alone, it never gets here: see main.cpp.
  if (!is_mem)
    line.flag(
        "--tui", [] { throw UsageError("--tui must be a word of its own"); },
        "Run `proflens tui` with the other flags");
}

bool selects_samples(const ReportRequest& request) {
  const LoadOptions& load = request.load;
  return !active_filters(load.filters).empty() || request.options.with_parent_only ||
         request.options.resolved_only || !load.event.empty() || !load.sample_index.empty() ||
         !load.selection.empty() || load.wall;
}

void check_report_request(const ReportRequest& request) {
  const ReportStyle& style = request.style;
  if (style.separator && (style.separator->empty() || (*style.separator)[0] == '.')) {
    throw UsageError("-t needs a separator other than '.', which replaces it inside names");
  }
  if (request.hierarchy && request.fields)
    throw UsageError("--hierarchy and --fields exclude each other");
  if (request.hierarchy && !request.widths.empty()) {
    throw UsageError("--hierarchy and -w exclude each other");
  }
  if ((request.stats || request.header_only) && selects_samples(request)) {
    throw UsageError("--stats and --header-only describe the whole file, and take no filters");
  }
  if (request.branch_mode == true && request.memory_mode)
    throw UsageError("-b and --mem-mode exclude each other");
  if ((request.branch_mode == true || request.branch_history || request.memory_mode) &&
      request.load.wall)
    throw UsageError("--wall has no branches or memory accesses to show");
  if (request.format == TableFormat::text) return;
  const std::pair<bool, const char*> text_only[]{
      {request.asks_for_graph, "-g"},
      {request.hierarchy, "--hierarchy"},
      {style.separator.has_value(), "-t"},
      {!request.widths.empty(), "-w"},
      {request.header || request.header_only, "--header"},
      {request.stats, "--stats"},
      {request.thread_counts, "-T"},
      {request.branch_history, "--branch-history"},
      {request.colour == ColourMode::always, "--stdio-color"}};
  for (const auto& [given, flag] : text_only) {
    if (given) throw UsageError(fmt::format("{} goes only with --format text", flag));
  }
}

void parse_report_flags(CommandLine& line, ReportRequest& request, bool is_mem) {
  apply_perf_config(request);
  add_column_flags(line, request);
  add_graph_flags(line, request);
  add_detail_flags(line, request);
  add_report_filter_flags(line, request, is_mem);
  add_style_flags(line, request, is_mem);
  add_load_flags(line, request.load);
  line.parse();
  request.header |= request.show_topology && !request.header_only;
  check_report_request(request);
  if (request.branch_history) {
    request.options.graph.key = GraphKey::address;
    request.options.children = request.asks_for_children;
  }
}

}  // namespace

void parse_graph_flag(std::string_view text, ReportRequest& request) {
  GraphOptions& graph = request.options.graph;
  if (graph.mode == GraphMode::none) graph.mode = GraphMode::graph;
  bool has_threshold = false;
  for (const std::string_view word : split(text, ',')) {
    if (word.empty()) continue;
    if (bool callee = false; take_keyword(word, {"caller", "callee"}, callee)) {
      request.callers_first = !callee;
    } else if (take_keyword(word, {"none", "graph", "fractal", "flat", "folded"}, graph.mode)) {
      if (graph.mode == GraphMode::none) break;
    } else if (take_keyword(word, {"function", "address", "srcline"}, graph.key) ||
               take_keyword(word, {"percent", "period", "count"}, graph.value)) {
      continue;
    } else if (word == "branch") {
      request.branch_history = true;
    } else if (!parse_decimal(word)) {
      throw UsageError(fmt::format("'{}' is not supported", word));
    } else if (!std::exchange(has_threshold, true)) {
      graph.threshold = parse_percent(word);
    } else {
      graph.print_limit = parse_integers<uint32_t>(word)[0];
    }
  }
  request.asks_for_graph = graph.mode != GraphMode::none;
}

ReportRequest read_report_request(CommandLine& line) {
  ReportRequest request;
  add_input_flags(line, request.input);
  parse_report_flags(line, request, false);
  return request;
}

ReportRequest read_mem_request(CommandLine& line) {
  ReportRequest request{.show_samples = true, .memory_mode = true};
  add_subcommand_input_flags(line, "mem", request.input);
  bool only_stores = false;
  line.choice("-t,--type", only_stores, {{"load", false}, {"store", true}, {"load,store", false}},
              "What was recorded: stores have no latency to show");
  line.flag(
      "-p,--phys-data", [&] { request.more_default_keys += ",phys_daddr"; },
      "Add a column of physical addresses");
  line.flag(
      "--data-page-size", [&] { request.more_default_keys += ",data_page_size"; },
      "Add a column of page sizes");
  parse_report_flags(line, request, true);
  if (only_stores && !request.sort)
    request.sort = "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked" + request.more_default_keys;
  return request;
}

}  // namespace proflens
