#include <algorithm>

#include "apps/proflens/perf/perf_flags.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "views/c2c/contention_text.h"

namespace proflens {
namespace {

void choose_coalescing(const std::string& list, ContentionOptions& options) {
  options.by_instruction = false;
  for (const std::string_view key : split(list, ',')) {
    if (key != "iaddr" && key != "dso" && key != "pid" && key != "tid")
      throw UsageError("'" + std::string(key) + "' is not one of iaddr, dso, pid, tid");
    options.by_instruction |= key == "iaddr";
    options.by_module |= key == "dso";
    options.by_process |= key == "pid";
    options.by_thread |= key == "tid";
  }
}

void require_data_sources(const ProfileMetadata& metadata) {
  const auto has_them = [](const PerfEvent& event) {
    return event.attribute.has(SampleField::address) &&
           event.attribute.has(SampleField::data_source);
  };
  if (!metadata.perf || std::ranges::none_of(metadata.perf->events, has_them))
    throw Error::in_file(metadata.file, "its samples have no memory accesses; use perf c2c record");
}

int run_c2c(CommandLine& line, Console& console) {
  std::string path;
  LoadOptions load;
  ContentionOptions options;
  ContentionStyle style;
  bool shows_source = true;
  add_subcommand_input_flags(line, "c2c", path);
  line.choice(
      "-d,--display", options.kind,
      {{"tot", Contention::all_hitm},
       {"lcl", Contention::local_hitm},
       {"rmt", Contention::remote_hitm},
       {"peer", Contention::peer}},
      "Rank lines by all, local or remote HITMs, or by peer loads (default: tot; peer on ARM)");
  line.option(
      "-c,--coalesce", "KEY,...",
      [&](const std::string& list) { choose_coalescing(list, options); },
      "A row for each offset and each iaddr, dso, pid or tid (default: iaddr)");
  line.flag("--show-all", [&] { options.least_percent = 0; }, "Also show lines with under 0.1%");
  line.flag(
      "--double-cl", [&] { options.line_bytes = 128; },
      "Take two lines as one, as a prefetcher may");
  line.flag("--stats", style.only_totals, "Print only the totals");
  line.flag("!--no-source", shows_source, "Do not look up source lines");
  line.flag("--stdio,--full-symbols,-f,--force", [] {}, "These ask perf for what this always does");
  add_format_flag(line, style.format);
  add_reading_flags(line, load);
  line.parse();

  auto [profile, binaries] = Loader(load, console.diagnostics)
                                 .load_profile(path, {.stacks = false,
                                                      .threads = true,
                                                      .cpus = true,
                                                      .lines = shows_source,
                                                      .all_events = true,
                                                      .memory = true});
  require_data_sources(profile.metadata);
  style.shows_code = options.by_instruction;
  write_contention(console.out, profile, binaries, find_contended_lines(profile, options), style);
  return exit_success;
}

}  // namespace

extern const Command c2c_command{.name = "c2c",
                                 .summary = "The cache lines that threads fight over",
                                 .examples =
                                     "# Look for false sharing in a file of perf c2c record\n"
                                     "proflens c2c report memory.perf\n",
                                 .run = run_c2c};

}  // namespace proflens
