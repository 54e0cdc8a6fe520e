#include "apps/proflens/record/live_top.h"
#include "apps/proflens/top_flags.h"
#include "cli/command.h"
#include "io/file.h"
#include "query/events.h"
#include "views/top/ratio.h"

namespace proflens {
namespace {

using RatioNames = std::array<std::string, 2>;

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

int run_top(CommandLine& line, Console& console) {
  TopRequest request;
  std::optional<RatioNames> ratio;
  line.option(
      "--ratio", "A/B", [&](const std::string& text) { ratio = split_ratio(text); },
      "The ratio of two events or sample types in each row: instructions/cycles");
  add_live_input_flags(line, request.path, request.load, request.live);
  add_top_flags(line, request);
  line.parse();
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

extern const Command top_command{"top", "The heaviest functions, as in pprof",
                                 "proflens top --cum -n 20 cpu.pb.gz", run_top};

}  // namespace proflens
