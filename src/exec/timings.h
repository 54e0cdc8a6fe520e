// What --timings measures. Besides wall and CPU time, each pass has its serial time: the CPU time
// on its critical path, which no number of cores would shorten.
//
//   the owner    | 3 ms | task 4 ms | task 2 ms | 1 ms |
//   a helper            | task 5 ms      |
//
// That is 15 ms of CPU, of which 3 + 5 + 1 are serial: of tasks that could run at once, only the
// longest counts. It comes from each thread's CPU clock, so many jobs can be measured on few cores.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

namespace proflens {

struct PassTimes {
  std::string_view name;
  int64_t wall_ns = 0;
  int64_t cpu_ns = 0;
  int64_t serial_ns = 0;
};

// Begins to time the passes of the calling thread. Call it before any other thread starts.
void start_timings();
// In the order in which they began, with the time outside of all as "other". Empty if not started.
std::vector<PassTimes> finish_timings();

// Names the time for which it lives, less that of the passes inside it. Within a task it does
// nothing, since that time is shared with other tasks.
class Pass {
 public:
  explicit Pass(std::string_view name);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass();

 private:
  std::string_view outer_;  // empty if this one is not timed
};

// Takes tasks off the critical path of the threads that run them, and puts what must stay on it
// on that of the thread that destroys this.
class TaskTimer {
 public:
  enum class Tasks : uint8_t { at_once, one_by_one };

  explicit TaskTimer(Tasks tasks) : tasks_(tasks) {}
  TaskTimer(const TaskTimer&) = delete;
  TaskTimer& operator=(const TaskTimer&) = delete;
  ~TaskTimer();

  // Lives as long as one task runs.
  class Task {
   public:
    explicit Task(TaskTimer& timer);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

   private:
    TaskTimer& timer_;
    int64_t start_ns_;
  };

 private:
  Tasks tasks_;
  std::atomic<int64_t> critical_ns_ = 0;
};

}  // namespace proflens
