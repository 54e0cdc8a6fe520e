// Work on a stream of items, most of which can be done for several at once. Each item passes three
// stages, of which the last may spawn further tasks. For perf.data an item is a chunk of the file:
//
//   start    one at a time, in order, on any thread      decompress it
//   work     several at once                             split and decode its records
//   finish   one at a time, in order, on the owner       apply changes of process state
//   spawned  several at once                             resolve and count its samples
//
// No thread belongs to a stage. Each takes whatever is ready, so two threads stay busy whichever
// stage is the slowest, and one thread can do it all.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "exec/executor.h"
#include "exec/timings.h"

namespace proflens {

// Only its owner, the thread that made it, may call it.
class Pipeline {
 public:
  // Items are numbered from 0. At most slots() are under way, so `item % slots()` can say where one
  // is kept.
  struct Stages {
    std::function<bool(size_t item)> start;   // false if there is no such item
    std::function<void(size_t item)> work;    // optional
    std::function<bool(size_t item)> finish;  // false to drop all later items
  };
  // Tasks that run at once have different values of `worker`, all below `jobs`.
  using Task = std::function<void(unsigned worker)>;

  explicit Pipeline(unsigned jobs);
  ~Pipeline();

  size_t slots() const { return slots_.size(); }
  // A failure of `start` or `work` is thrown when its item is due to finish.
  void run(const Stages& stages);
  // When too many tasks wait, runs one of them first. Throws once any has failed.
  void spawn(Task task);
  // Waits for all spawned tasks. Of several failures, throws that of the earliest.
  void drain();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Slot {
    bool is_ready = false;  // to finish
    std::exception_ptr failure;
  };

  bool can_start() const;
  bool run_any(unsigned worker, Lock& lock);
  void start_next(Lock& lock);
  void work_on_next(Lock& lock);
  void run_spawned(unsigned worker, Lock& lock);
  std::exception_ptr run_unlocked(TaskTimer& timer, Lock& lock, const std::function<void()>& task);
  void finish_all(Lock& lock);
  void end_run(Lock& lock);
  void ask_for_help();
  void help();

  std::mutex mutex_;
  std::condition_variable task_ended_;

  const Stages* stages_ = nullptr;
  std::vector<Slot> slots_;
  size_t started_ = 0;
  size_t worked_on_ = 0;
  size_t finished_ = 0;
  bool is_starting_ = false;
  bool has_all_items_ = true;
  unsigned stages_running_ = 0;

  std::deque<Task> spawned_;
  uint64_t spawned_begun_ = 0;
  unsigned spawned_running_ = 0;
  std::exception_ptr failure_;
  uint64_t failed_task_ = UINT64_MAX;

  unsigned max_helpers_;
  unsigned helpers_ = 0;                // at work, or asked for
  std::vector<unsigned> free_workers_;  // the next one last, so that few of them are ever used
  TaskTimer in_order_timer_{TaskTimer::Tasks::one_by_one};
  TaskTimer at_once_timer_;
  TaskGroup group_;
};

}  // namespace proflens
