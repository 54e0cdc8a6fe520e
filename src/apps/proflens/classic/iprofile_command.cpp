#include "apps/proflens/classic/histogram_notes.h"
#include "cli/shared_flags.h"
#include "read/histogram/address_list.h"
#include "views/classic/plan9_text.h"

namespace proflens {
namespace {

int run_iprofile(CommandLine& line, Console& console) {
  std::string binary;
  std::string counts;
  std::string trace;
  std::optional<uint64_t> base;
  line.positional("BINARY", binary, "The program: a Plan 9 a.out or an ELF file");
  line.option("--counts", "FILE", counts, "Lines of a hex address and a decimal count");
  line.option("--trace", "FILE", trace, "Or one hex address a line; - for standard input");
  add_text_base_flag(line, "--base", base);
  line.parse();
  if (binary.empty() || counts.empty() == trace.empty()) {
    throw UsageError("usage: iprofile binary (--counts file | --trace file)");
  }

  ProgramText text = read_binary_text(binary);
  Input input = Input::open(trace.empty() ? counts : trace);
  const Histogram histogram =
      read_address_list(input, trace.empty() ? AddressList::counts : AddressList::trace,
                        std::move(text), base, Histogram::Detail::functions);
  std::vector<CountedFunction> rows = rank_functions(histogram);
  BinaryStore binaries({}, console.diagnostics);
  const Module module = histogram.text().module(ModuleKind::user);
  binaries.adopt(module, histogram.shared_text());
  add_source_places(rows, binaries.open(module));
  write_iprofile_rows(console.out, rows, histogram.in_functions());
  note_unlisted(console, histogram.outside(), "cycles", "fell outside the text");
  note_unlisted(console, histogram.unknown(), "cycles", "fell in no function");
  return exit_success;
}

}  // namespace

extern const Command iprofile_command{
    .name = "iprofile",
    .summary = "Instructions by function, as Plan 9's simulators print them",
    .examples =
        "# Count a trace that has one address a line\n"
        "proflens iprofile v.out --trace addresses.txt\n",
    .run = run_iprofile,
    .classic = true,
    .usage_exit_code = exit_bad_input};

}  // namespace proflens
