#include <cstdio>
#include <cstdlib>

#include "apps/proflens/record/live_input.h"
#include "apps/proflens/source_flags.h"
#include "apps/proflens/visual/tui_input.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cli/shared_flags.h"
#include "exec/executor.h"
#include "tui/browser.h"

namespace proflens {
namespace {

struct TuiRequest {
  std::string path;
  LiveRequest live;
  LoadOptions load;
  AnnotationOptions annotation;
  BrowserOptions browser;
};

// Opening debug information cannot be interrupted, and nobody wants its result any more.
[[noreturn]] void leave_without_waiting(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) tell_user(nullptr, message);
  std::fflush(nullptr);
  std::_Exit(exit_success);
}

void browse_file(const TuiRequest& request, Diagnostics& diagnostics) {
  Loader loader(request.load, diagnostics);
  const auto input = std::make_shared<TuiInput>(loader, request.path, request.annotation);
  const std::vector<std::string> messages = diagnostics.messages();
  Browser browser;
  browser.run(input->browsed(messages), request.browser,
              {.after_first_screen = [&] { input->prepare_code(); }});
  if (input->is_busy() || browser.is_busy()) leave_without_waiting(messages);
}

void browse_processes(const TuiRequest& request, Diagnostics& diagnostics) {
  LiveInput live(request.live, request.load, diagnostics);
  const auto next_profile = [&]() -> std::optional<BrowsedProfile> {
    const auto snapshot = live.next();
    if (!snapshot) return std::nullopt;
    const Executor executor;
    const auto input = std::make_shared<TuiInput>(snapshot->source->loader,
                                                  snapshot->recording.path(), request.annotation);
    input->set_title(snapshot->title);
    BrowsedProfile profile = input->browsed(diagnostics.messages());
    for (std::string& message : snapshot->take_messages())
      profile.messages.push_back(std::move(message));
    // Its binaries report to the source.
    profile.code_of = [source = snapshot->source, code_of = profile.code_of](
                          size_t series, FunctionKeyId function_key) {
      return code_of(series, function_key);
    };
    return profile;
  };
  Browser browser;
  browser.run(next_profile().value(), request.browser, {.next_profile = next_profile});
  live.stop();
  if (browser.is_busy()) leave_without_waiting(diagnostics.messages());
}

int run_tui(CommandLine& line, Console& console) {
  TuiRequest request;
  add_live_input_flags(line, request.path, request.load, request.live);
  line.flag("--children,!--no-children", request.browser.children,
            "Start by inclusive weight (the default) or by self weight");
  add_source_flags(line, request.annotation.sources);
  add_load_flags(line, request.load);
  line.parse();
  if (!console.out.is_terminal())
    throw UsageError("tui needs a terminal; for text, use report or top");

  request.annotation.inlines = request.load.filters.inlines.value_or(true);
  request.browser.jobs = request.load.jobs;
  request.browser.is_live = !request.live.pids.empty();
  console.diagnostics.hold();
  (request.browser.is_live ? browse_processes : browse_file)(request, console.diagnostics);
  return exit_success;
}

}  // namespace

extern const Command tui_command{.name = "tui",
                                 .summary = "Browse a profile in the terminal",
                                 .examples =
                                     "# Browse a recording; ? lists the keys\n"
                                     "proflens tui perf.data\n"
                                     "# Watch a running process\n"
                                     "proflens tui -p 1234\n",
                                 .run = run_tui,
                                 .owns_terminal = true};

}  // namespace proflens
