#include "apps/proflens/report/perf_config.h"

#include <fmt/core.h>

#include <cstdlib>

#include "cli/flag_values.h"
#include "io/file.h"

namespace proflens {
namespace {

bool parse_config_switch(std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word.empty() || word == "false" || word == "no" || word == "off") return false;
  if (const auto number = parse_integer<int>(word)) return *number != 0;
  throw UsageError(fmt::format("'{}' is neither true nor false", value));
}

void apply_graph_setting(std::string_view name, const std::string& value, ReportRequest& request) {
  GraphOptions& graph = request.options.graph;
  if (name == "threshold") {
    graph.threshold = parse_percent(value);
  } else if (name == "print-limit") {
    graph.print_limit = parse_integers<uint32_t>(value)[0];
  } else if (name == "print-type" || name == "order" || name == "sort-key") {
    const bool had_none = graph.mode == GraphMode::none;
    parse_graph_flag(value, request);
    if (had_none && name != "print-type") graph.mode = GraphMode::none;
    request.asks_for_graph = false;  // so a file without call chains is no error
  }
}

void apply_setting(const std::string& name, const std::string& value, ReportRequest& request) {
  constexpr std::string_view of_graphs = "call-graph.";
  ReportOptions& options = request.options;
  if (name == "report.children") {
    options.children = parse_config_switch(value);
  } else if (name == "report.group") {
    options.grouping = parse_config_switch(value) ? Grouping::as_recorded : Grouping::none;
  } else if (name == "report.skip-empty") {
    options.shows_empty_events = !parse_config_switch(value);
  } else if (name == "report.percent-limit") {
    options.graph.threshold = options.percent_limit = parse_percent(value);
  } else if (name == "report.sort_order") {
    request.default_sort = value;
  } else if (name == "hist.percentage") {
    if (value != "relative" && value != "absolute")
      throw UsageError("expected relative or absolute");
    options.relative = value == "relative";
  } else if (name == "buildid.dir") {
    request.load.paths.build_id_cache = value;
  } else if (name.starts_with(of_graphs)) {
    apply_graph_setting(std::string_view(name).substr(of_graphs.size()), value, request);
  }
}

// Without its comment and its quotes.
std::string config_line(std::string_view line) {
  std::string text;
  for (bool is_quoted = false; const char character : line) {
    if (!is_quoted && (character == '#' || character == ';')) break;
    if (character == '"') {
      is_quoted = !is_quoted;
    } else {
      text += character;
    }
  }
  return std::string(trim(text));
}

void apply_config_file(const std::string& path, ReportRequest& request) {
  const auto file = File::open_if_regular(path);
  if (!file) return;
  const std::string content = file->read_all();
  std::string section;
  for (size_t number = 0; const std::string_view raw : split(content, '\n')) {
    ++number;
    const std::string whole = config_line(raw);
    std::string_view line = whole;
    if (const size_t end = line.find(']'); line.starts_with('[') && end != std::string_view::npos) {
      section = lower_case(trim(line.substr(1, end - 1)));
      line = trim(line.substr(end + 1));
    }
    if (line.empty()) continue;
    const size_t sign = line.find('=');
    const std::string name = section + '.' + lower_case(trim(line.substr(0, sign)));
    try {
      apply_setting(
          name, sign == std::string_view::npos ? "true" : std::string(trim(line.substr(sign + 1))),
          request);
    } catch (const UsageError& error) {
      throw Error::at_line(path, number, name + ": " + error.what());
    }
  }
}

}  // namespace

void apply_perf_config(ReportRequest& request) {
  if (const char* only = std::getenv("PERF_CONFIG")) return apply_config_file(only, request);
  const auto is_off = [](const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && parse_config_switch(value);
  };
  if (!is_off("PERF_CONFIG_NOSYSTEM")) apply_config_file("/etc/perfconfig", request);
  const char* home = std::getenv("HOME");
  if (home != nullptr && !is_off("PERF_CONFIG_NOGLOBAL"))
    apply_config_file(std::string(home) + "/.perfconfig", request);
}

}  // namespace proflens
