#include "apps/proflens/report/print_report.h"

namespace proflens {
namespace {

int run_mem(CommandLine& line, Console& console) {
  print_report(read_mem_request(line), console);
  return exit_success;
}

}  // namespace

extern const Command mem_command{"mem", "Memory accesses by their latency, as perf mem report",
                                 "proflens mem report memory.perf --sort mem,symbol_daddr",
                                 run_mem};

}  // namespace proflens
