// What `record` does wherever its recordings go: it lets the child run, stops for a signal, the
// deadline or the end of what it records, and waits for the child.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/proflens/record/record_flags.h"
#include "cli/caught_signals.h"
#include "cli/held_child.h"
#include "record/recorder.h"

namespace proflens {

struct FinishedRecording {
  RecorderTotals totals;
  double seconds = 0;
  std::optional<uint64_t> bytes;  // nothing for a pipe
};

class RecordSession {
 public:
  // `child` is null if there is no command.
  RecordSession(const RecordRequest& request, HeldChild* child,
                std::vector<std::string> command_line, Diagnostics& diagnostics);

  // Throws if the first recording cannot begin. From then on the child must run on and be waited
  // for, so a failure is told to the user, and gives nothing.
  std::optional<FinishedRecording> record(const std::string& path);
  // Waits until the next recording is due, counting from the start of the last. False if there
  // will be none.
  bool wait_for_next(double every_seconds);
  // Nothing while the child runs, or if there is none.
  std::optional<int> child_status() {
    return child_ != nullptr ? child_->exit_status() : std::nullopt;
  }
  // Waits for the child, whose failure comes before ours in the exit code.
  int end(int own_status);

 private:
  FinishedRecording record_or_throw(const std::string& path);
  void begin();
  void take_signal();
  void note_daemons();
  bool forget_ended_targets();

  RecordOptions options_;
  std::optional<double> seconds_;
  HeldChild* child_;
  bool records_child_;
  std::vector<std::string> command_line_;
  Diagnostics& diagnostics_;
  std::optional<Recorder> recorder_;  // of the latest recording
  std::optional<CaughtSignals> signals_;
  uint64_t started_at_ = 0;
  bool has_begun_ = false;
  bool has_ended_ = false;  // by a signal, or with what was recorded
};

}  // namespace proflens
