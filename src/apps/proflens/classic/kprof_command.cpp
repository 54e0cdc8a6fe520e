#include "apps/proflens/classic/histogram_notes.h"
#include "cli/shared_flags.h"
#include "read/histogram/plan9_profile.h"
#include "views/classic/plan9_text.h"

namespace proflens {
namespace {

int run_kprof(CommandLine& line, Console& console) {
  std::string text_path;
  std::string data_path;
  Plan9Reading reading;
  line.positional("TEXT", text_path, "The kernel: a Plan 9 a.out or an ELF file");
  line.positional("DATA", data_path, "/dev/kpdata or a copy of it; - for standard input");
  line.choice("--layout", reading.layout,
              {{"classic", Plan9Layout::kprof}, {"inferno", Plan9Layout::inferno}},
              "The layout of DATA (default: detected)");
  add_text_base_flag(line, "--base", reading.base);
  line.parse();
  if (data_path.empty()) throw UsageError("usage: kprof text data");

  ProgramText text = read_binary_text(text_path);
  Input input = Input::open(data_path);
  const Plan9Profile data =
      read_plan9_profile(input, std::move(text), reading, console.diagnostics);
  const bool is_inferno = data.layout == Plan9Layout::inferno;
  write_kprof_totals(console.out, data.total, data.outside);
  if (data.total == 0) return exit_success;
  write_kprof_base(console.out, data.base,
                   is_inferno ? nullptr : data.histogram.text().plan9_machine());
  const std::string_view unit = is_inferno ? "ticks" : "ms";
  note_unlisted(console, data.histogram.unknown() + data.histogram.outside() - data.outside, unit,
                "of the time in kernel text fell in no function");
  write_kprof_rows(console.out, rows_or_no_counts(data.histogram, console), data.whole(),
                   data.microseconds_per_count);
  return exit_success;
}

}  // namespace

extern const Command kprof_command{.name = "kprof",
                                   .summary = "Time by function in a Plan 9 or Inferno kernel",
                                   .examples =
                                       "# Give the kernel's image, and then its counts\n"
                                       "proflens kprof /386/9pc /dev/kpdata\n",
                                   .run = run_kprof,
                                   .classic = true,
                                   .usage_exit_code = exit_bad_input};

}  // namespace proflens
