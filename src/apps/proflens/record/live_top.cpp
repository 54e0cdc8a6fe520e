#include "apps/proflens/record/live_top.h"

#include <unistd.h>

#include "exec/executor.h"
#include "tui/text_watch.h"

namespace proflens {
namespace {

std::string top_of(const LiveInput::Snapshot& snapshot, TopRequest request) {
  request.path = snapshot.recording.path();
  const auto [view, heading] = load_top_view(request, snapshot.source->loader);
  Output text;
  write_top(text, view, heading, request.format);
  return text.text();
}

}  // namespace

void run_live_top(const TopRequest& request, Console& console) {
  console.diagnostics.hold();
  LiveInput input(request.live, request.load, console.diagnostics);
  std::vector<std::string> messages;  // about the last table
  if (isatty(STDOUT_FILENO) == 1 && request.format == TableFormat::text) {
    TextWatch watch;
    console.out.write(watch.run([&]() -> std::optional<WatchedText> {
      const auto snapshot = input.next();
      if (!snapshot) return std::nullopt;
      const Executor executor;
      WatchedText shown{snapshot->title, top_of(*snapshot, request)};
      messages = snapshot->take_messages();
      return shown;
    }));
    input.stop();
  } else {
    while (const auto snapshot = input.next()) {
      if (!snapshot->is_full) continue;
      input.stop();
      console.out.write(top_of(*snapshot, request));
      messages = snapshot->take_messages();
      break;
    }
  }
  for (std::string& message : messages) console.diagnostics.add(std::move(message));
}

}  // namespace proflens
