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
  BrowserOptions options;
  AnnotationOptions annotation;
  LoadOptions load;
  add_input_flags(line, path);
  line.flag("--children,!--no-children", options.children,
            "Start by inclusive weight (the default) or by self weight");
  add_source_flags(line, annotation.sources);
  add_load_flags(line, load);
  line.parse();
  if (!console.out.is_terminal())
    throw UsageError("tui needs a terminal; for text, use report or top");

  annotation.inlines = load.filters.inlines.value_or(true);
  console.diagnostics.hold();
  options.jobs = load.jobs;
  Loader loader(load, console.diagnostics);
  const auto input = std::make_shared<TuiInput>(loader, path, annotation);
  const std::vector<std::string> messages = console.diagnostics.messages();
  Browser browser;
  browser.run(input->browsed(messages), options,
              {.after_first_screen = [&] { input->prepare_code(); }});
  if (input->is_busy() || browser.is_busy()) {
    // Opening debug information cannot be interrupted, and nobody wants its result any more.
    for (const std::string& message : messages) tell_user(nullptr, message);
    std::fflush(nullptr);
    std::_Exit(exit_success);
  }
  return exit_success;
}

}  // namespace

extern const Command tui_command{"tui", "Browse a profile in the terminal",
                                 "proflens tui perf.data", run_tui};

}  // namespace proflens
