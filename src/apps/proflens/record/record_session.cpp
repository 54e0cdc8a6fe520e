#include "apps/proflens/record/record_session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/command.h"
#include "cli/dispatch.h"
#include "record/recording_file.h"

namespace proflens {
namespace {

uint64_t nanoseconds_of(double seconds) { return static_cast<uint64_t>(seconds * 1e9); }

}  // namespace

RecordSession::RecordSession(const RecordRequest& request, HeldChild* child,
                             std::vector<std::string> command_line, Diagnostics& diagnostics)
    : options_(request.options),
      seconds_(request.seconds),
      child_(child),
      records_child_(options_.target.held_child.has_value()),
      command_line_(std::move(command_line)),
      diagnostics_(diagnostics) {}

std::optional<FinishedRecording> RecordSession::record(const std::string& path) {
  try {
    return record_or_throw(path);
  } catch (const Error& error) {
    if (!has_begun_) throw;
    if (recorder_) recorder_->abandon();
    tell_user(nullptr, fmt::format("{}; the recording stops here", error.what()));
    return std::nullopt;
  }
}

FinishedRecording RecordSession::record_or_throw(const std::string& path) {
  Recorder& recorder = recorder_.emplace(options_, diagnostics_);
  RecordingFile file(
      path, recorder.events(),
      describing_features(recorder.events(), command_line_, "proflens " PROFLENS_VERSION));
  // Only now, so that Ctrl-C ends the wait for a FIFO's reader.
  if (!signals_) signals_.emplace();
  recorder.start([&file](const Round& round) { file.add(round); });
  started_at_ = monotonic_now();
  if (!has_begun_) begin();
  file.publish();

  const uint64_t deadline = seconds_ ? started_at_ + nanoseconds_of(*seconds_) : UINT64_MAX;
  while (!has_ended_) {
    const Recorder::Pause pause = recorder.run(signals_->descriptor(), deadline);
    if (pause == Recorder::Pause::deadline) break;
    if (pause == Recorder::Pause::woken) take_signal();
    if (pause == Recorder::Pause::targets_ended) has_ended_ = true;
  }
  const double seconds = static_cast<double>(monotonic_now() - started_at_) / 1e9;
  recorder.finish();
  note_daemons();
  warn_of_gaps(recorder.totals(), diagnostics_);
  return {.totals = recorder.totals(), .seconds = seconds, .bytes = file.size()};
}

void RecordSession::begin() {
  if (child_ != nullptr) {
    child_->release();
  } else if (!seconds_ && isatty(STDERR_FILENO) == 1) {
    tell_user(nullptr, "recording until Ctrl-C");
  }
  has_begun_ = true;
  // Later recordings attach to it.
  RecordTarget& target = options_.target;
  if (const auto pid = std::exchange(target.held_child, std::nullopt)) target.processes = {*pid};
}

void RecordSession::take_signal() {
  has_ended_ |= signals_->take(child_ != nullptr ? std::optional(child_->pid()) : std::nullopt);
  has_ended_ |= child_status().has_value();
}

// Otherwise a server that detaches itself just seems to have done nothing.
void RecordSession::note_daemons() {
  if (!records_child_ || child_status() != exit_success) return;
  const std::vector<int32_t> pids = recorder_->running_processes();
  if (pids.empty()) return;
  diagnostics_.note(fmt::format(
      "the program has ended, but not all that it started. To record that: proflens record -p {}",
      fmt::join(pids, ",")));
}

bool RecordSession::wait_for_next(double every_seconds) {
  constexpr uint64_t longest_poll_ms = 60'000;
  const uint64_t due = started_at_ + nanoseconds_of(every_seconds);
  // Signals that have come are taken even if the time has passed.
  while (!has_ended_) {
    const uint64_t left = due - std::min(due, monotonic_now());
    const uint64_t left_ms = (left + millisecond - 1) / millisecond;
    pollfd signal{.fd = signals_->descriptor(), .events = POLLIN};
    if (poll(&signal, 1, static_cast<int>(std::min(left_ms, longest_poll_ms))) > 0) {
      take_signal();
    } else if (left == 0) {
      return forget_ended_targets();
    }
  }
  return false;
}

// Returns whether any is left.
bool RecordSession::forget_ended_targets() {
  RecordTarget& target = options_.target;
  const auto has_ended = [](int32_t id) {
    return !std::filesystem::exists(fmt::format("/proc/{}", id));
  };
  std::erase_if(target.processes, has_ended);
  std::erase_if(target.threads, has_ended);
  return target.all_cpus || !target.processes.empty() || !target.threads.empty();
}

int RecordSession::end(int own_status) {
  if (child_ == nullptr) return own_status;
  while (!child_status()) take_signal();
  if (recorder_) recorder_->keep_late_names();
  const int status = child_status().value_or(exit_success);
  return status != exit_success ? status : own_status;
}

}  // namespace proflens
