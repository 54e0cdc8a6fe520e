#include "apps/proflens/report/print_report.h"

#include <cstdlib>

#include "apps/proflens/perf/perf_flags.h"
#include "apps/proflens/report/layout.h"
#include "exec/timings.h"
#include "perf_data/header_text.h"
#include "query/pattern.h"
#include "query/rows.h"
#include "query/short_names.h"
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
  const auto header =
      read_perf_header(request.input, request.load, !request.header_only, console.diagnostics);
  if (request.header || request.header_only)
    console.out.write(header_text(*header, request.show_topology));
  if (!request.header_only) console.out.write(record_counts_text(*header));
}

void ignore_callees(Profile& profile, const std::string& callers) {
  if (!profile.metadata.has_stacks)
    throw Error::in_file(profile.metadata.file,
                         "--ignore-callees needs call chains, and there are none");
  const FilterPattern pattern(callers);
  drop_callees(profile, [&](FunctionId id) {
    return profile.functions[id].resolved && pattern.found_in(profile.name_of(id));
  });
}

void write_thread_counts(const ProfileMetadata& metadata, Console& console) {
  if (metadata.perf && !metadata.perf->thread_counts.empty()) {
    console.out.write(thread_counts_text(*metadata.perf));
  } else {
    console.diagnostics.warn(metadata.file +
                             ": -T has no counts to show; they come from perf record -s");
  }
}

void report_profile(ReportRequest& request, Console& console) {
  auto [profile, binaries] = Loader(request.load, console.diagnostics)
                                 .load_profile(request.input, report_read_options(request));
  if (request.header && !profile.metadata.perf) {
    throw Error::in_file(profile.metadata.file, "--header is for perf.data; use `proflens info`");
  }
  if (request.mangled_names) restore_mangled_names(profile);
  if (!request.ignored_callees.empty()) ignore_callees(profile, request.ignored_callees);
  settle_report_layout(request, profile);
  request.style.colour = wants_colour(request.colour, console.out);

  const Pass summing("sum");
  const ReportInput input(profile, request.options, std::move(binaries));
  const std::vector<ReportTable> tables = report_tables(input);
  const Pass printing("print");
  if (tables.empty())
    console.diagnostics.warn(profile.metadata.file + ": there are no samples to show");
  if (request.format != TableFormat::text) {
    write_table(console.out, report_records(input, request.style, tables), request.format);
    return;
  }
  if (request.header) {
    console.out.write(header_text(*profile.metadata.perf, request.show_topology));
  } else if (!request.style.quiet && profile.metadata.perf) {
    console.out.write(
        "# To display the perf.data header info, please use --header/--header-only options.\n#\n");
  }
  write_report_text(console.out, input, request.style, tables);
  if (request.thread_counts) write_thread_counts(profile.metadata, console);
}

}  // namespace

void print_report(ReportRequest request, Console& console) {
  if (request.style.quiet) console.diagnostics.hold();
  if (request.header_only || request.stats) {
    describe_recording(request, console);
  } else {
    report_profile(request, console);
  }
  if (request.style.quiet) console.diagnostics.take_messages();
}

}  // namespace proflens
