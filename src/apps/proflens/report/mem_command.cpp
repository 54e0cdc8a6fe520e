#include "apps/proflens/report/print_report.h"

namespace proflens {
namespace {

int run_mem(CommandLine& line, Console& console) {
  print_report(read_mem_request(line), console);
  return exit_success;
}

}  // namespace

extern const Command mem_command{.name = "mem",
                                 .summary = "Memory accesses by their latency, as perf mem report",
                                 .examples =
                                     "# Where loads were served from, and what they read\n"
                                     "proflens mem report memory.perf --sort mem,symbol_daddr\n",
                                 .run = run_mem};

}  // namespace proflens
