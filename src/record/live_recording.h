#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "io/process.h"
#include "record/recorder.h"

namespace proflens {

// The last stretches of a recording. Each begins with all names and maps, so any can be the first.
class RecentStretches {
 public:
  RecentStretches(size_t max_count, size_t max_bytes)
      : max_count_(max_count), max_bytes_(max_bytes) {}

  void add(std::string names_and_maps, std::string records);
  // From the oldest on.
  std::string records() const;
  size_t count() const { return stretches_.size(); }

 private:
  struct Stretch {
    std::string names_and_maps;
    std::string records;
  };

  size_t max_count_;
  size_t max_bytes_;
  size_t bytes_ = 0;
  std::deque<Stretch> stretches_;
};

// Records on a thread of its own, into memory, and forgets all but the last seconds.
class LiveRecording {
 public:
  struct Window {
    std::string recording;  // in perf's pipe format
    size_t seconds = 0;
    uint64_t name_changes = 0;
    bool is_last = false;  // the processes have ended
  };

  LiveRecording(const RecordOptions& options, size_t seconds, Diagnostics& diagnostics);
  ~LiveRecording();

  // Waits until there is a newer one. Nothing after the last, or after stop().
  std::optional<Window> next_window();
  void stop();

 private:
  void record_until_stopped();

  Recorder recorder_;
  std::string head_;
  Pipe stop_pipe_ = make_pipe("the recorder");

  std::mutex mutex_;
  std::condition_variable changed_;
  RecentStretches stretches_;
  uint64_t name_changes_ = 0;
  bool has_newer_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace proflens
