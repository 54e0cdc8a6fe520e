#include <cstdio>
#include <cstdlib>

#include "apps/proflens/source_flags.h"
#include "apps/proflens/tui_input.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cli/shared_flags.h"
#include "tui/browser.h"

namespace proflens {
namespace {

int run_tui(CommandLine& line, Console& console) {
  std::string path;
  BrowserSetup setup;
  const ReadOptions read_options{.threads = true,
                                 .caller_addresses = false,
                                 .inlines = true,
                                 .inlines_only_unwound = true,
                                 .all_events = true};
  AnnotationOptions annotation;
  LoadOptions load;
  add_input_flags(line, path);
  line.flag("--children,!--no-children", setup.children,
            "Start by inclusive weight (the default) or by self weight");
  add_source_flags(line, annotation.sources);
  add_load_flags(line, load);
  line.parse();
  if (!console.out.is_terminal())
    throw UsageError("tui needs a terminal; for text, use report or top");

  annotation.inlines = load.filters.inlines.value_or(true);
  console.diagnostics.hold();
  TuiInput input(path, read_options, load, annotation, console.diagnostics);
  setup.jobs = load.jobs;
  setup.code = {[&] { input.prepare_code(); }, [&] { return input.is_busy(); },
                [&](size_t series, FunctionKeyId function_key) {
                  return input.code_of(series, function_key);
                }};
  setup.messages = console.diagnostics.messages();
  browse(input.paths(), setup);
  if (input.is_busy()) {
    // Opening debug information cannot be interrupted, and nobody wants its result any more.
    for (const std::string& message : setup.messages) tell_user(nullptr, message);
    std::fflush(nullptr);
    std::_Exit(exit_success);
  }
  return exit_success;
}

}  // namespace

extern const Command tui_command{"tui", "Browse a profile in the terminal",
                                 "proflens tui perf.data", run_tui};

}  // namespace proflens
