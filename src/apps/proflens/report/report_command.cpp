#include "apps/proflens/report/print_report.h"

namespace proflens {
namespace {

int run_report(CommandLine& line, Console& console) {
  print_report(read_report_request(line), console);
  return exit_success;
}

}  // namespace

extern const Command report_command{
    "report", "Print perf report's text: the same flags, much faster",
    "proflens report perf.data --no-children --sort dso,symbol", run_report};

}  // namespace proflens
