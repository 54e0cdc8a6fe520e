#include "apps/proflens/perf/perf_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/shared_flags.h"
#include "load/opened_input.h"
#include "read/perf/inspect.h"

namespace proflens {

void add_force_flag(CommandLine& line) {
  line.flag("-f,--force", [] {}, "Asks perf to read another user's file, as this always does");
}

void add_demangle_flags(CommandLine& line, bool& mangled_names) {
  line.flag("--no-demangle", mangled_names, "Name functions as the linker does");
  line.flag("!--demangle,!--demangle-kernel", mangled_names,
            "Name them as their source does (the default)");
}

void add_subcommand_input_flags(CommandLine& line, const std::string& command, std::string& path) {
  const auto is_subcommand = [](std::string_view word) {
    return word == "record" || word == "report";
  };
  const auto subcommand = std::ranges::find_if(line.arguments(), is_subcommand);
  if (subcommand != line.arguments().end() && *subcommand == "record") {
    throw UsageError(fmt::format(
        "perf does that: run `\\perf {0} record`, and then `proflens {0} report`", command));
  }
  const auto words = std::make_shared<std::vector<std::string>>();
  line.positional("report|FILE", *words,
                  "The recording; - for standard input (default: a pipe, or perf.data)");
  line.option("-i,--input", "FILE", path, "The same as FILE");
  line.after_parse([&path, words] {
    if (!words->empty() && words->front() == "report") words->erase(words->begin());
    if (!path.empty()) words->push_back(path);
    if (words->size() > 1) throw UsageError("give one FILE");
    path = words->empty() ? default_input() : words->front();
  });
}

std::shared_ptr<const PerfHeader> read_perf_header(const std::string& path, const LoadOptions& load,
                                                   bool count_records, Diagnostics& diagnostics) {
  BinaryStore binaries(load.paths, diagnostics);
  OpenedInput opened(Input::open(path), load.input_format, binaries);
  return inspect_recording(opened.input(), count_records, diagnostics);
}

}  // namespace proflens
