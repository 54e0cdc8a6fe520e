#include <utility>

#include "apps/proflens/classic/histogram_notes.h"
#include "cli/shared_flags.h"
#include "read/histogram/plan9_profile.h"
#include "views/classic/plan9_text.h"

namespace proflens {
namespace {

struct TprofOptions {
  std::string binary;
  std::string data;
  Plan9Reading reading{.layout = Plan9Layout::tprof};
};

TprofOptions parse_tprof(CommandLine& line) {
  TprofOptions options;
  std::string pid;
  std::string proc;
  line.positional("PID", pid, "The process; with --data and BINARY it may be left out");
  line.positional("BINARY", options.binary, "Its a.out or ELF file (default: /proc/PID/text)");
  line.option("--proc", "DIR", proc, "Where Plan 9's /proc is mounted (default: /proc)");
  line.option("--data", "FILE", options.data, "A saved copy of /proc/PID/profile");
  add_text_base_flag(line, "--base", options.reading.base);
  line.parse();
  if (!options.data.empty() && options.binary.empty() && !parse_integer<uint64_t>(pid)) {
    options.binary = std::exchange(pid, "");
  }
  const bool needs_process = options.data.empty() || options.binary.empty();
  if (needs_process && !parse_integer<uint64_t>(pid)) {
    throw UsageError("usage: tprof pid [binary]\n   or: tprof --data profile binary");
  }
  if (!needs_process && !proc.empty()) throw UsageError("--proc has no use with --data and BINARY");
  const std::string folder = (proc.empty() ? "/proc" : proc) + '/' + pid;
  if (options.binary.empty()) options.binary = folder + "/text";
  if (options.data.empty()) options.data = folder + "/profile";
  return options;
}

int run_tprof(CommandLine& line, Console& console) {
  const TprofOptions options = parse_tprof(line);
  ProgramText text = read_binary_text(options.binary);
  Input input = Input::open(options.data);
  const Plan9Profile data =
      read_plan9_profile(input, std::move(text), options.reading, console.diagnostics);
  write_tprof_total(console.out, data.total);
  if (data.total == 0) return exit_success;
  write_tprof_base(console.out, data.base);
  note_unlisted(console, data.histogram.outside(), "ms", "fell outside the text");
  note_unlisted(console, data.histogram.unknown(), "ms", "fell in no function");
  write_tprof_rows(console.out, rows_or_no_counts(data.histogram, console), data.whole());
  return exit_success;
}

}  // namespace

extern const Command tprof_command{
    .name = "tprof",
    .summary = "Time by function in a Plan 9 process",
    .examples =
        "# Process 42 of a Plan 9 machine whose /proc is mounted here\n"
        "proflens tprof --proc /mnt/plan9/proc 42\n"
        "# A profile that was saved, with its program\n"
        "proflens tprof --data saved.profile 8.out\n",
    .run = run_tprof,
    .classic = true,
    .usage_exit_code = exit_bad_input};

}  // namespace proflens
