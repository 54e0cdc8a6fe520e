// One pool of threads for all parallel work, however it nests.
//
// If each loop started threads of its own, merging 8 recordings with 8 jobs would run 64. Here a
// loop works on its own thread and only asks for helpers, which the pool's idle threads become:
//
//   thread 1   merge: load a.data ............ load c.data ......... (helps b.data's names)
//   thread 2   merge: load b.data: batches .............. names ...........................
//
// A thread that waits for its helpers takes only work that they have asked for in turn. Any other
// might need a lock that it holds.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace proflens {

class TaskGroup;

// While it lives, it runs the task groups of the thread that made it, and all that they start.
class Executor {
 public:
  Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

 private:
  friend class TaskGroup;

  void add_request(TaskGroup& group, unsigned jobs);
  void serve();
  void run_request(const std::deque<TaskGroup*>::iterator& request,
                   std::unique_lock<std::mutex>& lock);

  Executor* outer_;
  std::mutex mutex_;
  std::condition_variable requested_;  // wakes an idle thread
  std::condition_variable changed_;    // wakes those that wait for their groups
  std::deque<TaskGroup*> requests_;
  size_t idle_threads_ = 0;
  bool is_closing_ = false;
  std::vector<std::jthread> threads_;
};

// Work that its owner does, and that other threads may join.
class TaskGroup {
 public:
  // Each helper calls `help` once, which must not throw. The pool grows until it has `jobs`
  // threads, its maker's included, so the budget of a command is the `jobs` that all its groups are
  // given.
  TaskGroup(unsigned jobs, std::function<void()> help);
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup() { wait(); }

  // No thread may be free, so the owner must be able to do all the work itself.
  void ask_for_helper();
  // Withdraws the requests that are still open, and waits for the helpers that have begun.
  void wait();

 private:
  friend class Executor;

  bool descends_from(const TaskGroup& ancestor) const;

  std::optional<Executor> own_executor_;  // where the thread has none
  Executor* executor_;
  const TaskGroup* parent_;
  unsigned jobs_;
  std::function<void()> help_;
  size_t active_helpers_ = 0;
};

// The cores that this process may run on, and that its cgroup's quota lets it keep busy.
unsigned available_cores();
// That quota in cores, rounded up, from the files under `root`.
std::optional<unsigned> cgroup_cpu_quota(const std::string& root);

}  // namespace proflens
