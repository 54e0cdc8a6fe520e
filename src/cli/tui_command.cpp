#include "cli/command.h"
#include "cli/shared_flags.h"
#include "cli/source_flags.h"
#include "cli/visual_input.h"
#include "tui/browser.h"

namespace proflens {
namespace {

int run_tui(CommandLine& line, Console& console) {
  std::string path;
  BrowserSetup setup;
  Needs needs{.threads = true, .all_events = true};
  AnnotationOptions annotation;
  LoadOptions load;
  add_input_flags(line, path);
  line.flag("--children,!--no-children", setup.children,
            "Start by inclusive weight (the default) or by self weight");
  add_inline_flags(line, needs);
  add_source_flags(line, annotation.sources);
  add_load_flags(line, load);
  line.parse();
  if (!console.out.is_terminal())
    throw UsageError("tui needs a terminal; for text, use report or top");

  Loader loader(load, console.diagnostics);
  VisualInput input = load_visual_input(loader, path, needs);
  std::optional<RoutineAnnotator> annotator;
  if (auto* profile = std::get_if<Profile>(&input.data)) {
    annotator.emplace(*profile, input.paths, loader.binaries(), annotation);
  }
  setup.annotate = [&](size_t series, RoutineId routine) {
    return annotator ? annotator->code_of(series, routine)
                     : RoutineCode{.problem = "A listing has no addresses to annotate."};
  };
  setup.messages = messages_so_far(console.diagnostics);
  browse(input.paths, setup);
  return exit_success;
}

}  // namespace

extern const Command tui_command{"tui", "Browse a profile in the terminal",
                                 "proflens tui perf.data", run_tui};

}  // namespace proflens
