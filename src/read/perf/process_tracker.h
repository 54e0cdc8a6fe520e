// What every thread was called and had mapped, at every moment of a recording. Only the scanner's
// thread touches it. Changes must come in time order; samples may then ask in any order.
//
//   time  record                    a sample of thread 6 from then on
//   10    FORK 5 -> 6               has the name "sh" and a copy of the mappings of 5
//   20    COMM 6 "make"             is a new task, "make"
//   30    MMAP 6 /usr/bin/make      finds that file in a new version of its address space
//
// A sample at time 15 that is read after all of these still gets "sh". Threads of one process share
// one history of mappings, and a FORK that reuses a thread id begins new histories.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "base/hash.h"
#include "read/perf/address_space.h"
#include "read/perf/memory_mappings.h"

namespace proflens {

// Records are ordered by time, and then by their place in the file.
struct RecordOrder {
  uint64_t time = 0;
  uint64_t sequence = 0;

  auto operator<=>(const RecordOrder&) const = default;
};

struct OrderRange {
  RecordOrder from;
  RecordOrder until{UINT64_MAX, UINT64_MAX};  // exclusive

  bool contains(RecordOrder moment) const { return from <= moment && moment < until; }
};

enum class TaskId : uint32_t {};

// A thread while it has one name.
struct Task {
  int32_t pid = -1;
  int32_t tid = -1;
  std::string comm;
  TaskId same_named{};  // the first task with that name
};

// All that a worker needs to know about the moment of a sample.
struct TaskState {
  TaskId task{};
  TaskId same_named{};
  AddressSpace user;
  AddressSpace kernel;

  const AddressSpace& space(CpuMode mode) const {
    static constexpr AddressSpace none;
    if (mode == CpuMode::user) return user;
    return mode == CpuMode::kernel ? kernel : none;
  }
  bool operator==(const TaskState&) const = default;
};

class ProcessTracker {
 public:
  explicit ProcessTracker(const PerfHeader& header);

  static bool is_change(RecordType type);
  void apply(const Record& record, RecordOrder moment);
  TaskId task_at(int32_t pid, int32_t tid, RecordOrder moment);
  // The same, but no_id for a thread that nothing else has told of.
  TaskId find_task(int32_t tid, RecordOrder moment) const;
  // Also narrows `holds` to the moments with the same state, as far as changes are known.
  TaskState state_at(int32_t pid, int32_t tid, RecordOrder moment, OrderRange& holds);

  // A thread's first name also applies to its earlier samples, so ask late.
  const Task& task(TaskId id) const { return tasks_[id]; }
  // The same thread under the last name it had.
  TaskId last_task(TaskId id) const { return thread_of_task_[id]->newest; }
  std::string_view cgroup_path(uint64_t id) const;
  AddressSpace newest_kernel() const { return kernel_.value_at(now); }
  const MemoryMappings& regions() const { return regions_; }

 private:
  // Values that each hold from their moment on.
  template <class T>
  class History {
   public:
    void set(RecordOrder moment, T value) {
      if (!entries_.empty() && entries_.back().second == value) return;
      // A late change holds from the newest one on, which keeps the entries sorted.
      entries_.emplace_back(entries_.empty() ? moment : std::max(moment, entries_.back().first),
                            value);
    }
    void set_earliest(T value) { entries_.emplace(entries_.begin(), RecordOrder{}, value); }
    const T* at(RecordOrder moment) const {
      const auto later = first_after(moment);
      return later == entries_.begin() ? nullptr : &std::prev(later)->second;
    }
    T value_at(RecordOrder moment) const { return at(moment) != nullptr ? *at(moment) : T{}; }
    T value_at(RecordOrder moment, OrderRange& holds) const {
      const auto later = first_after(moment);
      if (later != entries_.end()) holds.until = std::min(holds.until, later->first);
      if (later == entries_.begin()) return {};
      holds.from = std::max(holds.from, std::prev(later)->first);
      return std::prev(later)->second;
    }

   private:
    using Entries = std::vector<std::pair<RecordOrder, T>>;

    typename Entries::const_iterator first_after(RecordOrder moment) const {
      if (entries_.empty() || entries_.back().first <= moment) return entries_.end();
      return std::ranges::upper_bound(entries_, moment, {}, &Entries::value_type::first);
    }

    Entries entries_;
  };

  struct TrackedThread {
    History<AddressSpace>* memory = nullptr;  // shared within a process
    TaskId newest{};
    bool named = false;
  };

  static constexpr RecordOrder now{UINT64_MAX, UINT64_MAX};

  TrackedThread& current_thread(int32_t pid, int32_t tid);
  TrackedThread& new_thread(int32_t pid, int32_t tid, RecordOrder moment);
  TaskId add_task(TrackedThread& thread, Task task);
  void rename(TrackedThread& thread, std::string_view comm, RecordOrder moment);
  void apply_fork(const Record& record, Cursor body, RecordOrder moment);
  void apply_map(const Record& record, Cursor body, RecordOrder moment);
  void map_user_memory(const MapRecord& map, RecordOrder moment);
  void apply_kernel_symbol(Cursor body, RecordOrder moment);

  const PerfHeader& header_;
  MemoryMappings regions_;
  std::optional<MapRecord> last_anonymous_map_;  // the record before this one, if it was such
  Arena nodes_;
  std::deque<History<AddressSpace>> processes_;
  History<AddressSpace> kernel_;
  std::vector<const MemoryMapping*> kernel_modules_;
  std::deque<TrackedThread> threads_;
  IdVector<TaskId, Task> tasks_;
  IdVector<TaskId, TrackedThread*> thread_of_task_;
  HashMap<int32_t, History<TaskId>> tasks_of_tid_;
  HashMap<std::string, TaskId> first_task_named_;
  HashMap<uint64_t, std::string> cgroup_paths_;
};

}  // namespace proflens
