#include "record/kernel/wait_catcher.h"

namespace proflens {
namespace {

KernelRecord made_up_switch_out(const RecordOrigin& origin) {
  return {.type = RecordType::context_switch,
          .misc = misc_switch_out,
          .role = EventRole::switches,
          .origin = origin};
}

}  // namespace

void WaitCatcher::add_thread(int32_t pid, int32_t tid) {
  threads_[tid] = {.last_switch = {pid, tid}, .is_blocked = true, .needs_restating = true};
  uncaught_.insert(tid);
}

void WaitCatcher::restate() {
  for (auto& [tid, thread] : threads_) {
    thread.needs_restating = thread.is_blocked;
    if (thread.is_blocked) uncaught_.insert(tid);
  }
}

void WaitCatcher::note(const KernelRecord& record) {
  const RecordOrigin& origin = record.origin;
  if (record.type == RecordType::lost && record.role == EventRole::switches) {
    // Any of them may have run.
    caught_.clear();
    uncaught_.clear();
  }
  if (record.type == RecordType::exit) threads_.erase(origin.tid);
  if (!record.is_switch() || origin.tid <= 0) return;
  if (const auto caught = caught_.find(origin.tid); caught != caught_.end() &&
                                                    origin.time > caught->second.blocked_since &&
                                                    origin.time <= caught->second.done_at) {
    caught_.erase(caught);
  }
  Watched& thread = threads_[origin.tid];
  if (origin.time < thread.last_switch.time) return;  // from another CPU's ring
  thread = {.last_switch = origin,
            .is_blocked = (record.misc & (misc_switch_out | misc_preempted)) == misc_switch_out};
  if (polls_ && thread.is_blocked) uncaught_.insert(origin.tid);
}

std::vector<KernelRecord> WaitCatcher::take_confirmed() {
  std::vector<KernelRecord> records;
  for (auto& [tid, caught] : caught_) {
    if (caught.is_restated) records.push_back(made_up_switch_out(caught.origin));
    if (!caught.state->registers) continue;
    records.push_back({.type = RecordType::sample,
                       .misc = static_cast<uint16_t>(CpuMode::user),
                       .role = EventRole::samples,
                       .event = event_,
                       .origin = caught.origin,
                       .state = std::move(caught.state)});
  }
  caught_.clear();
  return records;
}

std::vector<KernelRecord> WaitCatcher::finish_pass() {
  constexpr size_t max_captures = 64;  // the rings fill meanwhile
  std::vector<KernelRecord> records = take_confirmed();
  while (!uncaught_.empty() && caught_.size() < max_captures) {
    const auto found = threads_.find(*uncaught_.begin());
    uncaught_.erase(uncaught_.begin());
    if (found == threads_.end() || !found->second.is_blocked) continue;
    Watched& thread = found->second;
    if (!polls_ && !thread.needs_restating) continue;
    Caught caught{.origin = thread.last_switch,
                  .blocked_since = thread.last_switch.time,
                  .is_restated = std::exchange(thread.needs_restating, false)};
    if (caught.is_restated) caught.origin.time = now_();
    caught.state = capture_(caught.origin.tid);
    caught.done_at = now_();
    if (caught.state) {
      caught_[found->first] = std::move(caught);
    } else if (caught.blocked_since == 0) {
      thread.is_blocked = false;  // which was only assumed
    }
  }
  return records;
}

std::vector<KernelRecord> WaitCatcher::finish_last_pass() {
  std::vector<KernelRecord> records = take_confirmed();
  const uint64_t now = now_();
  for (auto& [tid, thread] : threads_) {
    thread.last_switch.time = now;
    if (thread.is_blocked) records.push_back(made_up_switch_out(thread.last_switch));
  }
  return records;
}

std::unique_ptr<SampledState> capture_sleeping_thread(const ProcFolder& proc, int32_t tid,
                                                      Diagnostics& diagnostics) {
  constexpr size_t copy_bytes = 64 << 10;
  const auto sleeper = proc.sleeper(tid);
  if (!sleeper && (proc.may_trace(tid) || !proc.is_asleep(tid))) return nullptr;
  auto state = std::make_unique<SampledState>();
  if (!sleeper) {
    diagnostics.warn(
        "some waits have no stack, since this user may not look into the process; if Yama is the "
        "cause: sudo sysctl kernel.yama.ptrace_scope=0");
    return state;
  }
  state->ip = sleeper->program_counter;
  if (state->ip == 0 || host_arch() == nullptr) return state;  // as for a kernel thread
  state->registers.emplace().set(host_arch()->stack_pointer, sleeper->stack_pointer);
  state->registers->set(host_arch()->program_counter, state->ip);
  state->stack = read_process_memory(tid, sleeper->stack_pointer, copy_bytes);
  state->fills_copy = state->stack.size() == copy_bytes;
  return state;
}

}  // namespace proflens
