// What `top -p` and `tui -p` share: the last seconds of running processes, as a profile.
#pragma once

#include "cli/command_line.h"
#include "load/loader.h"
#include "record/live_recording.h"

namespace proflens {

struct LiveRequest {
  std::vector<int32_t> pids;  // empty unless it is live
  std::optional<size_t> seconds;
};

// In place of add_input_flags(). With an input, -p is the filter --pid.
void add_live_input_flags(CommandLine& line, std::string& path, LoadOptions& load,
                          LiveRequest& live);

class LiveInput {
 public:
  // Holds the open binaries, which several snapshots share.
  struct Source {
    explicit Source(const LoadOptions& options) : loader(options, diagnostics) {}

    Diagnostics diagnostics;
    Loader loader;
  };
  struct Snapshot {
    ScratchCopy recording;
    std::shared_ptr<Source> source;
    std::string title;     // "process 12, last 5 s"
    bool is_full = false;  // it has all the seconds that it will ever have

    // Since the last call, and with the title in place of the scratch file's name.
    std::vector<std::string> take_messages() const;
  };

  LiveInput(const LiveRequest& request, LoadOptions load, Diagnostics& diagnostics);

  // Waits about a second. Nothing once the processes have ended.
  std::optional<Snapshot> next();
  void stop() { recording_.stop(); }

 private:
  std::vector<int32_t> pids_;
  size_t seconds_;
  LoadOptions load_;
  LiveRecording recording_;
  std::shared_ptr<Source> source_;
  uint64_t name_changes_ = 0;
  size_t uses_of_source_ = 0;
  size_t windows_ = 0;
};

}  // namespace proflens
