#include "apps/proflens/top/top_flags.h"
#include "cli/command.h"

namespace proflens {
namespace {

int run_tree(CommandLine& line, Console& console) {
  TopRequest request{.view = {.with_calls = true, .node_count = 80}};
  add_input_flags(line, request.path);
  add_peek_flag(line, request);
  add_top_flags(line, request);
  line.parse();
  if (!request.peek.empty()) {
    write_peek(console.out, request, console.diagnostics);
    return exit_success;
  }
  Loader loader(request.load, console.diagnostics);
  const auto [view, heading] = load_top_view(request, loader);
  write_tree(console.out, view, heading, request.format);
  return exit_success;
}

}  // namespace

extern const Command tree_command{
    .name = "tree",
    .summary = "Each function with its callers and callees, as in pprof",
    .examples =
        "# Who calls malloc, and what it calls\n"
        "proflens tree --peek malloc perf.data\n"
        "# Every function in the stacks that pass through malloc\n"
        "proflens tree --focus malloc cpu.pb.gz\n",
    .run = run_tree};

}  // namespace proflens
