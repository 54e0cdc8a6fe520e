#include "apps/proflens/record/live_input.h"

#include <fmt/format.h>

#include "apps/proflens/record/record_flags.h"
#include "cli/shared_flags.h"

namespace proflens {

void add_live_input_flags(CommandLine& line, std::string& path, LoadOptions& load,
                          LiveRequest& live) {
  add_input_flags(line, path);
  line.repeatable(
      "-p", "PID,...",
      [&live](const std::string& list) {
        for (const int32_t pid : parse_task_ids(list)) live.pids.push_back(pid);
      },
      "Watch these running processes; with a FILE, the same as --pid");
  line.option("--last", "SECONDS", live.seconds, "How much of them to show (default: 5)");
  line.after_parse([&line, &path, &load, &live] {
    const auto names_input = [&](const std::string& word) {
      return word == path || word == "-i" + path || word == "--input=" + path;
    };
    if (path == "-" || std::ranges::any_of(line.arguments(), names_input)) {
      std::vector<int32_t>& filter = load.filters.pids;
      filter.insert(filter.end(), live.pids.begin(), live.pids.end());
      live.pids.clear();
    }
    if (live.seconds && live.pids.empty()) throw UsageError("--last needs -p PID, and no FILE");
    if (live.seconds == 0U || live.seconds > 3600U)
      throw UsageError("--last must be from 1 to 3600");
  });
}

std::vector<std::string> LiveInput::Snapshot::take_messages() const {
  const std::string path = recording.path();
  std::vector<std::string> messages = source->diagnostics.take_messages();
  for (std::string& message : messages) {
    if (const size_t at = message.find(path); at != std::string::npos)
      message.replace(at, path.size(), title);
  }
  return messages;
}

LiveInput::LiveInput(const LiveRequest& request, LoadOptions load, Diagnostics& diagnostics)
    : pids_(request.pids),
      seconds_(request.seconds.value_or(5)),
      load_(std::move(load)),
      recording_({.target = {.processes = pids_}, .wall = load_.wall}, seconds_, diagnostics) {}

std::optional<LiveInput::Snapshot> LiveInput::next() {
  // A loader reads a JIT's map only once, and never closes a binary. But a new one must read all
  // symbols again.
  constexpr size_t min_uses = 3;
  constexpr size_t max_uses = 120;
  const auto window = recording_.next_window();
  if (!window) return std::nullopt;
  const bool lacks_names = window->name_changes != name_changes_;
  if (!source_ || ++uses_of_source_ >= (lacks_names ? min_uses : max_uses) || window->is_last) {
    source_ = std::make_shared<Source>(load_);
    name_changes_ = window->name_changes;
    uses_of_source_ = 0;
  }
  return Snapshot{.recording = ScratchCopy(window->recording),
                  .source = source_,
                  .title = fmt::format("process {}{}, last {} s", fmt::join(pids_, ","),
                                       window->is_last ? " (ended)" : "", window->seconds),
                  .is_full = window->is_last || ++windows_ >= seconds_};
}

}  // namespace proflens
