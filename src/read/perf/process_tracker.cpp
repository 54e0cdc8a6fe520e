#include "read/perf/process_tracker.h"

#include <fmt/core.h>

#include "read/perf/jit_generations.h"
#include "read/perf/moved_text.h"

namespace proflens {

ProcessTracker::ProcessTracker(const PerfHeader& header) : header_(header), regions_(header) {
  rename(current_thread(0, 0), "swapper", {});
}

bool ProcessTracker::is_change(RecordType type) {
  // Not EXIT: samples that follow it still belong to the thread.
  using enum RecordType;
  return type == mmap || type == mmap2 || type == comm || type == fork || type == ksymbol ||
         type == cgroup;
}

void ProcessTracker::apply(const Record& record, RecordOrder moment) {
  Cursor body = header_.cursor(record);
  if (record.type == RecordType::comm) {
    const auto pid = static_cast<int32_t>(body.u32());
    const auto tid = static_cast<int32_t>(body.u32());
    rename(current_thread(pid, tid), body.padded_string(body.remaining()), moment);
  } else if (record.type == RecordType::fork) {
    apply_fork(record, body, moment);
  } else if (record.type == RecordType::ksymbol) {
    apply_kernel_symbol(body, moment);
  } else if (record.type == RecordType::cgroup) {
    const uint64_t id = body.u64();
    cgroup_paths_[id] = body.padded_string(body.remaining());
  } else {
    apply_map(record, body, moment);
  }
}

TaskState ProcessTracker::state_at(int32_t pid, int32_t tid, RecordOrder moment,
                                   OrderRange& holds) {
  const TaskId task = task_at(pid, tid, moment);
  tasks_of_tid_[tid].value_at(moment, holds);
  return {task, tasks_[task].same_named, thread_of_task_[task]->memory->value_at(moment, holds),
          kernel_.value_at(moment, holds)};
}

std::string_view ProcessTracker::cgroup_path(uint64_t id) const {
  const auto found = cgroup_paths_.find(id);
  return found == cgroup_paths_.end() ? std::string_view("unknown") : found->second;
}

// A thread that no fork announced has been there from the start.
TaskId ProcessTracker::task_at(int32_t pid, int32_t tid, RecordOrder moment) {
  if (const TaskId* known = tasks_of_tid_[tid].at(moment)) return *known;
  const TaskId task = new_thread(pid, tid, moment).newest;
  tasks_of_tid_[tid].set_earliest(task);
  return task;
}

TaskId ProcessTracker::find_task(int32_t tid, RecordOrder moment) const {
  const auto history = tasks_of_tid_.find(tid);
  const TaskId* task = history == tasks_of_tid_.end() ? nullptr : history->second.at(moment);
  return task != nullptr ? *task : no_id<TaskId>;
}

ProcessTracker::TrackedThread& ProcessTracker::current_thread(int32_t pid, int32_t tid) {
  return *thread_of_task_[task_at(pid, tid, now)];
}

ProcessTracker::TrackedThread& ProcessTracker::new_thread(int32_t pid, int32_t tid,
                                                          RecordOrder moment) {
  History<AddressSpace>* memory = pid == tid || pid == -1
                                      ? &processes_.emplace_back()
                                      : thread_of_task_[task_at(pid, pid, moment)]->memory;
  TrackedThread& thread = threads_.emplace_back(TrackedThread{memory});
  add_task(thread, {pid, tid, fmt::format(":{}", tid)});
  return thread;
}

TaskId ProcessTracker::add_task(TrackedThread& thread, Task task) {
  task.same_named = thread_of_task_.add(&thread);
  thread.newest = tasks_.add(std::move(task));
  return thread.newest;
}

void ProcessTracker::rename(TrackedThread& thread, std::string_view comm, RecordOrder moment) {
  Task& newest = tasks_[thread.newest];
  if (!std::exchange(thread.named, true)) {
    newest.comm = comm;
  } else if (newest.comm != comm) {
    const int32_t tid = newest.tid;
    tasks_of_tid_[tid].set(moment, add_task(thread, {newest.pid, tid, std::string(comm)}));
  }
  tasks_[thread.newest].same_named =
      first_task_named_.try_emplace(std::string(comm), thread.newest).first->second;
}

void ProcessTracker::apply_fork(const Record& record, Cursor body, RecordOrder moment) {
  constexpr int made_up_by_perf = 13;
  const auto pid = static_cast<int32_t>(body.u32());
  const auto parent_pid = static_cast<int32_t>(body.u32());
  const auto tid = static_cast<int32_t>(body.u32());
  const auto parent_tid = static_cast<int32_t>(body.u32());

  const TrackedThread* parent = &current_thread(parent_pid, parent_tid);
  if (const int32_t known_pid = tasks_[parent->newest].pid;
      known_pid != parent_pid && known_pid != -1) {
    // The tid was reused, and we missed the fork that did it.
    parent = &new_thread(parent_pid, parent_tid, now);
    tasks_of_tid_[parent_tid].set(moment, parent->newest);
  }
  TrackedThread& child = new_thread(pid, tid, now);
  tasks_of_tid_[tid].set(moment, child.newest);
  if (parent->named) rename(child, tasks_[parent->newest].comm, moment);
  if (pid == tid && pid != parent_pid && !record.misc_bit(made_up_by_perf)) {
    child.memory->set({}, parent->memory->value_at(now));
  }
}

void ProcessTracker::apply_map(const Record& record, Cursor body, RecordOrder moment) {
  const MapRecord map(record, body);
  if (record.mode() == CpuMode::guest_kernel) return;
  if (record.mode() != CpuMode::kernel) return map_user_memory(map, moment);
  const MemoryMapping* region = regions_.kernel_region(map);
  if (region == nullptr) return;
  const auto add = [&](AddressSpace space, const MemoryMapping* added) {
    return space.with(added->mapping.start, added->mapping.end, added, nodes_);
  };
  AddressSpace space = add(kernel_.value_at(now), region);
  if (region->module->module.kind == ModuleKind::kernel_module) {
    kernel_modules_.push_back(region);
  } else {
    // Old files give the kernel a range that covers its modules too.
    for (const MemoryMapping* module : kernel_modules_) space = add(space, module);
  }
  kernel_.set(moment, space);
}

void ProcessTracker::map_user_memory(const MapRecord& map, RecordOrder moment) {
  History<AddressSpace>& memory = *current_thread(map.pid, map.tid).memory;
  AddressSpace space = memory.value_at(now);
  const std::optional<MapRecord> before = std::exchange(last_anonymous_map_, std::nullopt);
  uint64_t start = map.start;
  const MemoryMapping* region = text_moved_to(map, space);
  if (region != nullptr) {
    region = regions_.widened(*region, map.start, map.end);
  } else {
    region = regions_.user_region(map, moment.time);
    if (before && before->pid == map.pid && continues_moved_text(*region, *before)) {
      start = before->start;
      region = regions_.widened(*region, start, map.end);
    }
    if (map.executable && may_hold_moved_text(map)) {
      last_anonymous_map_ = map;
      last_anonymous_map_->path = {};  // which is in the record
    }
  }
  space = space.with(start, map.end, region, nodes_);
  if (names_jit_dump(map.path)) {
    space = space.with(jit_dump_address, jit_dump_address + 1,
                       regions_.jit_dump_region(map, moment.time), nodes_);
  }
  memory.set(moment, space);
}

void ProcessTracker::apply_kernel_symbol(Cursor body, RecordOrder moment) {
  const uint64_t start = body.u64();
  const uint64_t end = start + body.u32();
  body.skip(2);  // its kind
  const bool is_removal = (body.u16() & 1) != 0;
  const MemoryMapping* region =
      is_removal ? nullptr : regions_.stub_region(body.padded_string(body.remaining()), start, end);
  kernel_.set(moment, kernel_.value_at(now).with(start, end, region, nodes_));
}

}  // namespace proflens
