#include <cstdlib>

#include "apps/proflens/report/layout.h"
#include "cli/command.h"
#include "exec/timings.h"
#include "load/opened_input.h"
#include "perf_data/header_text.h"
#include "read/perf/inspect.h"
#include "views/report/records.h"
#include "views/report/text.h"

namespace proflens {
namespace {

bool wants_colour(ColourMode mode, const Output& out) {
  if (mode != ColourMode::automatic) return mode == ColourMode::always;
  const char* refusal = std::getenv("NO_COLOR");
  return out.is_terminal() && (refusal == nullptr || *refusal == '\0');
}

void describe_recording(const ReportRequest& request, Console& console) {
  BinaryStore binaries(request.load.paths, console.diagnostics);
  OpenedInput opened(Input::open(request.input), request.load.input_format, binaries);
  const auto header = inspect_recording(opened.input(), !request.header_only, console.diagnostics);
  if (request.header || request.header_only) console.out.write(header_text(*header));
  if (!request.header_only) console.out.write(record_counts_text(*header));
}

void report_profile(ReportRequest& request, Console& console) {
  Loader loader(request.load, console.diagnostics);
  auto [profile, binaries] = loader.load_profile(request.input, report_read_options(request));
  if (request.header && !profile.metadata.perf) {
    throw Error::in_file(profile.metadata.file, "--header is for perf.data; use `proflens info`");
  }
  settle_report_layout(request, profile);
  request.style.colour = wants_colour(request.colour, console.out);

  const Pass summing("sum");
  const ReportInput input(profile, request.options, binaries);
  const std::vector<ReportTable> tables = report_tables(input);
  const Pass printing("print");
  if (tables.empty())
    console.diagnostics.warn(profile.metadata.file + ": there are no samples to show");
  if (request.format != TableFormat::text) {
    write_table(console.out, report_records(input, request.style, tables), request.format);
    return;
  }
  if (request.header) {
    console.out.write(header_text(*profile.metadata.perf));
  } else if (!request.style.quiet && profile.metadata.perf) {
    console.out.write(
        "# To display the perf.data header info, please use --header/--header-only options.\n#\n");
  }
  write_report_text(console.out, input, request.style, tables);
}

int run_report(CommandLine& line, Console& console) {
  ReportRequest request = read_report_request(line);
  if (request.style.quiet) console.diagnostics.hold();
  if (request.header_only || request.stats) {
    describe_recording(request, console);
  } else {
    report_profile(request, console);
  }
  if (request.style.quiet) console.diagnostics.take_messages();
  return exit_success;
}

}  // namespace

extern const Command report_command{
    "report", "Print perf report's text: the same flags, much faster",
    "proflens report perf.data --no-children --sort dso,symbol", run_report};

}  // namespace proflens
