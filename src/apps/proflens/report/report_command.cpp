#include "apps/proflens/report/print_report.h"

namespace proflens {
namespace {

int run_report(CommandLine& line, Console& console) {
  print_report(read_report_request(line), console);
  return exit_success;
}

}  // namespace

extern const Command report_command{
    .name = "report",
    .summary = "Print perf report's text: the same flags, much faster",
    .examples =
        "# Functions with their callers, as perf report --stdio prints them\n"
        "proflens report perf.data\n"
        "# Self time only, by binary and function\n"
        "proflens report perf.data --no-children -g none --sort dso,symbol\n"
        "# Rows with at least 1%, for a spreadsheet\n"
        "proflens report perf.data --percent-limit 1 --format csv\n",
    .run = run_report};

}  // namespace proflens
