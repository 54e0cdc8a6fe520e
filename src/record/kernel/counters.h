// The kernel's side of a recording. A counter follows one thread on one CPU, and the threads and
// processes that it starts later. All counters of one event and CPU write to one ring.
#pragma once

#include <memory>

#include "io/file.h"
#include "record/kernel/event_plan.h"
#include "record/kernel/proc_folder.h"
#include "record/kernel/ring.h"

namespace proflens {

struct EventRing {
  PlannedEvent source;
  Ring ring;
  std::vector<File> counters;
};

// Throws if nothing at all can be recorded.
KernelAbilities probe_kernel(const ProcFolder& proc);

class Counters {
 public:
  // With the largest rings that this user may have. Only those of a held child start by themselves.
  Counters(const RecordOptions& options, const KernelAbilities& abilities, const ProcFolder& proc,
           uint64_t recording_id);

  const EventPlan& plan() const { return plan_; }
  std::span<EventRing> rings() { return rings_; }
  // The processes that were there before us.
  const std::vector<int32_t>& attached() const { return attached_; }
  // A thread that began while we attached may have inherited counters, and got its own too.
  bool may_count_twice() const { return may_count_twice_; }
  void enable();
  void disable();

 private:
  struct Unmap {
    size_t size;
    void operator()(void* memory) const;
  };
  enum class Follow : uint8_t { thread, heirs, heirs_for_changes };

  void open_all(const RecordTarget& target);
  void open_processes(const std::vector<int32_t>& pids, size_t required, Follow follow);
  void open_thread(int32_t tid, Follow follow, bool is_required);
  void add_counter(size_t event, size_t cpu, File counter);

  const ProcFolder& proc_;
  std::vector<int> cpus_;
  EventPlan plan_;
  std::vector<std::unique_ptr<void, Unmap>> memory_;
  std::vector<EventRing> rings_;
  std::vector<size_t> ring_of_;  // by event and CPU
  std::vector<int32_t> attached_;
  bool may_count_twice_ = false;
};

// How many records the kernel has dropped from a ring; 0 if it is too old to say.
uint64_t records_lost_from(const EventRing& ring);

}  // namespace proflens
