#include "apps/proflens/report/request.h"

#include <fmt/core.h>

#include <map>

#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "io/line_reader.h"
#include "query/ranges.h"

namespace proflens {
namespace {

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// As in perf, "file://PATH" stands for the lines of that file.
std::vector<std::string> parse_name_list(std::string_view text) {
  constexpr std::string_view from_file = "file://";
  std::vector<std::string> names;
  for (const std::string_view word : split(text, ',')) {
    if (!word.starts_with(from_file)) {
      names.emplace_back(word);
      continue;
    }
    Input input = Input::open(std::string(word.substr(from_file.size())));
    for (LineReader lines(input); const auto name = lines.next();) {
      if (!trim(*name).empty()) names.emplace_back(trim(*name));
    }
  }
  return names;
}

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

void add_column_flags(CommandLine& line, ReportRequest& request) {
  ReportOptions& options = request.options;
  line.section("Rows and columns");
  line.option("-s,--sort", "KEYS", request.sort,
              "comm, pid, tid, dso, symbol, parent, cpu, time, cgroup, srcline, srcfile");
  line.option("-F,--fields", "FIELDS", request.fields,
              "Those, and overhead, overhead_children, overhead_sys, overhead_us, sample, period");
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
  line.flag("--hierarchy", request.hierarchy, "Nest the rows, one level for each sort key");
  line.option(
      "--percent-limit", "PERCENT",
      [&](const std::string& text) {
        options.graph.threshold = options.percent_limit = parse_percent(text);
      },
      "Leave out smaller rows and branches");
  line.choice("--percentage", options.relative, {{"absolute", false}, {"relative", true}},
              "Whether hidden samples count towards 100%");
  line.option("--max-rows", "N", options.max_rows, "The most rows to show for each event");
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
  line.flag("--inline,!--no-inline", request.inlines, "Show inlined frames in unwound stacks");
}

void add_report_filter_flags(CommandLine& line, ReportRequest& request) {
  ReportFilters& filters = request.options.filters;
  const auto names = [](std::vector<std::string>& list) {
    return [&list](const std::string& text) { append(list, parse_name_list(text)); };
  };
  const auto numbers = [](std::vector<int32_t>& list) {
    return [&list](const std::string& text) { append(list, parse_integers<int32_t>(text)); };
  };
  line.section("Samples");
  line.repeatable("-c,--comms", "NAMES", names(filters.comms), "Only these commands; globs work");
  line.repeatable("-d,--dsos", "NAMES", names(filters.dsos), "Only samples in these binaries");
  line.repeatable("-S,--symbols", "NAMES", names(filters.symbols),
                  "Only samples in these functions");
  line.repeatable("--pid", "PIDS", numbers(filters.pids), "Only these processes");
  line.repeatable("--tid", "TIDS", numbers(filters.tids), "Only these threads");
  line.repeatable(
      "-C,--cpu", "CPUS",
      [&](const std::string& text) {
        append(request.read_options.only_cpus, parse_cpu_list(text));
      },
      "Only these CPUs, such as 0,2-5");
  line.repeatable(
      "--time", "RANGES",
      [&](const std::string& text) {
        append(request.read_options.time_ranges, parse_time_ranges(text));
        request.style.time_slices += (request.style.time_slices.empty() ? "" : " ") + text;
      },
      "Only START,STOP in seconds, or shares such as 10%/2 and 0%-50%");
  line.option(
      "-p,--parent", "REGEX",
      [&](const std::string& text) {
        request.options.parent_pattern = text;
        request.asks_for_parent = true;
      },
      "Add a column with the first frame that matches");
  line.flag("-x,--exclude-other", filters.with_parent_only, "Only samples that have such a frame");
  line.flag("-U,--hide-unresolved", request.options.resolved_only,
            "Only addresses that have a symbol");
}

void add_style_flags(CommandLine& line, ReportRequest& request) {
  ReportStyle& style = request.style;
  line.section("Output");
  add_format_flag(line, request.format);
  line.option("-t,--field-separator", "TEXT", style.separator, "Put this between columns");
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
  line.flag(
      "--stdio,--no-branch-stack,--no-itrace,-f,--force", [] {},
      "These ask perf for what this report always does");
}

bool selects_samples(const ReportRequest& request) {
  const ReportFilters& own = request.options.filters;
  const LoadOptions& load = request.load;
  const Filters& shared = load.filters;
  return !own.comms.empty() || !own.dsos.empty() || !own.symbols.empty() || !own.pids.empty() ||
         !own.tids.empty() || own.with_parent_only || request.options.resolved_only ||
         !request.read_options.only_cpus.empty() || !request.read_options.time_ranges.empty() ||
         shared.has_patterns() || !shared.tag_focus.empty() || !shared.tag_ignore.empty() ||
         !load.event.empty() || !load.sample_index.empty() || !load.selection.empty() || load.wall;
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
  if (request.format == TableFormat::text) return;
  const std::pair<bool, const char*> text_only[]{
      {request.asks_for_graph, "-g"},
      {request.hierarchy, "--hierarchy"},
      {style.separator.has_value(), "-t"},
      {!request.widths.empty(), "-w"},
      {request.header || request.header_only, "--header"},
      {request.stats, "--stats"},
      {request.colour == ColourMode::always, "--stdio-color"}};
  for (const auto& [given, flag] : text_only) {
    if (given) throw UsageError(fmt::format("{} goes only with --format text", flag));
  }
}

}  // namespace

ReportRequest read_report_request(CommandLine& line) {
  ReportRequest request;
  add_input_flags(line, request.input);
  add_column_flags(line, request);
  add_graph_flags(line, request);
  add_report_filter_flags(line, request);
  add_style_flags(line, request);
  add_load_flags(line, request.load, SampleFlags::own);
  line.parse();
  check_report_request(request);
  return request;
}

}  // namespace proflens
