#include "apps/proflens/by_label.h"
#include "apps/proflens/record/live_top.h"
#include "apps/proflens/top/top_flags.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "io/file.h"
#include "model/function_label.h"
#include "query/events.h"
#include "render/prose.h"
#include "views/costs/cost_by_label.h"
#include "views/top/ratio.h"

namespace proflens {
namespace {

using RatioNames = std::array<std::string, 2>;

ptrdiff_t room_beside_figures() {
  constexpr ptrdiff_t figures = 46;
  return std::max<ptrdiff_t>(static_cast<ptrdiff_t>(terminal_width(default_text_width)) - figures,
                             20);
}

// Either name may be of the form pmu/event/modifiers.
RatioNames split_ratio(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const bool first_has_pmu =
      parts.size() == 6 || (parts.size() == 4 && !parts[3].empty() && parts[2].size() <= 3);
  const size_t slash = first_has_pmu ? parts[3].data() - text.data() - 1 : parts[0].size();
  if (parts.size() % 2 != 0 || parts.size() > 6 || slash == 0 || slash + 1 == text.size()) {
    throw UsageError("'" + text + "' is not two events, such as instructions/cycles");
  }
  return {text.substr(0, slash), text.substr(slash + 1)};
}

RatioTerm ratio_term(const Profile& profile, const std::string& name) {
  auto [sample_type, events] = find_counted(profile, name);
  return {sample_type, std::move(events)};
}

RatioView load_ratio_view(const TopRequest& request, const RatioNames& names,
                          Diagnostics& diagnostics) {
  ReadOptions read_options = top_read_options(request);
  read_options.all_events = true;
  const AnyProfile data = Loader(request.load, diagnostics).load(request.path, read_options);
  if (const auto* profile = std::get_if<Profile>(&data)) {
    return ratio_view(*profile, {ratio_term(*profile, names[0]), ratio_term(*profile, names[1])},
                      request.view);
  }
  if (!is_regular_file(request.path)) {
    throw Error::in_file(std::get<FlatProfile>(data).file,
                         "--ratio reads a listing once for each event, so it needs a file");
  }
  const auto load_event = [&](const std::string& name) {
    LoadOptions options = request.load;
    options.event = name;
    return std::get<FlatProfile>(Loader(options, diagnostics).load(request.path, read_options));
  };
  const FlatProfile numerator = load_event(names[0]);
  return ratio_view(numerator, load_event(names[1]), request.view, diagnostics);
}

void write_top_by_label(Output& out, TopRequest request, Diagnostics& diagnostics) {
  constexpr size_t rows_of_each_value = 5;
  if (request.view.edge_fraction != TopOptions{}.edge_fraction)
    throw UsageError("--by shows no calls, so --edgefraction does not apply");
  if (!request.has_node_count && request.format == TableFormat::text)
    request.view.node_count = rows_of_each_value;
  Profile profile =
      load_by_label(request.path, request.load, top_read_options(request), diagnostics);
  const auto rows_of = [&](const Profile& part) {
    std::vector<CostRow> rows;
    for (const TopRow& row : top_view(part, request.view).rows) {
      const bool is_text = request.format == TableFormat::text;
      rows.push_back(
          {is_text ? name_within(row.label, room_beside_figures()) : row.label, row.flat, row.cum});
    }
    return rows;
  };
  write_cost_by_label(out, profile, request.load.grouping.by, rows_of, {"name", "flat", "cum"},
                      request.format);
}

int run_top(CommandLine& line, Console& console) {
  TopRequest request;
  std::optional<RatioNames> ratio;
  line.option(
      "--ratio", "A/B", [&](const std::string& text) { ratio = split_ratio(text); },
      "The ratio of two events or sample types in each row: instructions/cycles");
  add_live_input_flags(line, request.path, request.load, request.live);
  add_by_label_flag(line, request.load);
  add_peek_flag(line, request);
  add_top_flags(line, request);
  line.parse();
  const bool is_by_label = !request.load.grouping.by.empty();
  const bool is_peek = !request.peek.empty();
  if (std::ranges::count(std::array{is_by_label, is_peek, ratio || !request.live.pids.empty()},
                         true) > 1) {
    throw UsageError("--by and --peek go neither together, nor with --ratio or a running process");
  }
  if (is_by_label || is_peek) {
    (is_peek ? write_peek : write_top_by_label)(console.out, request, console.diagnostics);
    return exit_success;
  }
  if (!request.live.pids.empty()) {
    if (ratio)
      throw UsageError("--ratio needs a recording of both events, and -p samples only one");
    run_live_top(request, console);
    return exit_success;
  }
  if (!ratio) {
    Loader loader(request.load, console.diagnostics);
    const auto [view, heading] = load_top_view(request, loader);
    write_top(console.out, view, heading, request.format);
    return exit_success;
  }
  if (!request.load.event.empty()) throw UsageError("give --ratio or --event, not both");
  if (request.view.edge_fraction != TopOptions{}.edge_fraction) {
    throw UsageError("--ratio shows no calls, so --edgefraction does not apply");
  }
  write_ratio(console.out, load_ratio_view(request, *ratio, console.diagnostics), *ratio,
              request.format);
  return exit_success;
}

}  // namespace

extern const Command top_command{.name = "top",
                                 .summary = "The heaviest functions, as in pprof",
                                 .examples =
                                     "# The 20 functions that take the most time themselves\n"
                                     "proflens top -n 20 perf.data\n"
                                     "# The same with what they call, in a Go profile\n"
                                     "proflens top --cum -n 20 cpu.pb.gz\n"
                                     "# Watch a running process\n"
                                     "proflens top -p 1234\n",
                                 .run = run_top};

}  // namespace proflens
