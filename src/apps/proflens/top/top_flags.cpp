#include "apps/proflens/top/top_flags.h"

#include <fmt/format.h>

#include "cli/choosing_flags.h"
#include "cli/flag_values.h"
#include "load/store/store.h"
#include "views/top/peek.h"

namespace proflens {
namespace {

void add_granularity_flags(CommandLine& line, std::optional<TopGranularity>& chosen) {
  const auto add = [&](const std::string& name, TopGranularity granularity, const char* help) {
    const auto choose = [&chosen, granularity] {
      if (chosen && *chosen != granularity) {
        throw UsageError(
            "give only one of --functions, --filefunctions, --files, --lines and --addresses");
      }
      chosen = granularity;
    };
    line.flag(name, choose, help);
  };
  add("--functions", TopGranularity::functions, "A row for each function name (default)");
  add("--filefunctions", TopGranularity::file_functions, "... for each function and source file");
  add("--files", TopGranularity::files, "... for each source file");
  add("--lines", TopGranularity::lines, "... for each source line");
  add("--addresses", TopGranularity::addresses, "... for each address");
}

// In pprof's form. The others change the total, and are no filters to it.
std::vector<std::string> describe_filters(const Filters& filters) {
  std::vector<std::string> lines;
  for (const auto& [option, value] : choosing_flags({.filters = filters})) {
    if (option == Option::cpu || option == Option::time || option == Option::no_inline) continue;
    lines.push_back(fmt::format("{}={}", spelling_of(option).substr(2), value));
  }
  return lines;
}

}  // namespace

void add_top_flags(CommandLine& line, TopRequest& request, bool is_table) {
  TopOptions& view = request.view;
  line.flag("--cum,!--flat", view.by_cum, "Sort by inclusive weight");
  const auto count = std::make_shared<std::optional<size_t>>();
  line.option(row_limit_flags, "N", *count,
              fmt::format("Show at most N rows; 0 for all (default: {})", view.node_count));
  line.option("--nodefraction", "F", view.node_fraction,
              "Drop rows whose inclusive weight is under this share (default: 0.005)");
  line.option("--edgefraction", "F", view.edge_fraction,
              "Drop calls under this share (default: 0.001)");
  add_granularity_flags(line, view.granularity);
  if (is_table) add_format_flag(line, request.format);
  add_load_flags(line, request.load);
  line.after_parse([&request, count] {
    request.has_node_count = count->has_value();
    request.view.node_count = count->value_or(request.view.node_count);
    request.view.jobs = request.load.jobs;
    for (const double fraction : {request.view.node_fraction, request.view.edge_fraction}) {
      if (fraction < 0 || fraction > 1) {
        throw UsageError("--nodefraction and --edgefraction must be from 0 to 1");
      }
    }
  });
}

void add_peek_flag(CommandLine& line, TopRequest& request) {
  line.option(
      "--peek", "FUNCTION",
      [&request](const std::string& text) { request.peek = required_text(text); },
      "Only the true callers and callees of this function, or of those that a regex finds");
}

void write_peek(Output& out, TopRequest request, Diagnostics& diagnostics) {
  if (request.view.node_fraction != TopOptions{}.node_fraction ||
      request.view.edge_fraction != TopOptions{}.edge_fraction) {
    throw UsageError("--peek drops nothing, so --nodefraction and --edgefraction do not apply");
  }
  const size_t max_rows = request.view.node_count;
  request.view = options_for_peek(request.view);
  Loader loader(request.load, diagnostics);
  auto [view, heading] = load_top_view(request, loader);
  list_only(request.peek, max_rows, request.path, view);
  write_tree(out, view, heading, request.format);
}

ReadOptions top_read_options(const TopRequest& request) {
  const auto granularity = request.view.granularity.value_or(TopGranularity::functions);
  // A store has waits if its profiles were added with --wall.
  const bool charges_waits =
      (request.load.wall || is_store(request.path)) && !request.view.with_calls;
  return {.threads = charges_waits && request.load.wall,  // to tell which are a pool
          .addresses = granularity >= TopGranularity::lines,
          .lines = granularity != TopGranularity::functions,
          .inlines = true,
          .waits_in_own_code = charges_waits};
}

TopHeading top_heading(const TopRequest& request, const AnyProfile& data) {
  const auto* profile = std::get_if<Profile>(&data);
  TopHeading heading = profile != nullptr ? top_heading(*profile) : TopHeading{};
  heading.filters = describe_filters(request.load.filters);
  return heading;
}

TopView top_view(const AnyProfile& data, const TopOptions& options, Diagnostics& diagnostics) {
  if (const auto* profile = std::get_if<Profile>(&data)) return top_view(*profile, options);
  return top_view(std::get<FlatProfile>(data), options, diagnostics);
}

std::pair<TopView, TopHeading> load_top_view(const TopRequest& request, Loader& loader) {
  const AnyProfile data = loader.load(request.path, top_read_options(request));
  return {top_view(data, request.view, loader.diagnostics()), top_heading(request, data)};
}

}  // namespace proflens
