#include "record/kernel/counters.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include "base/hash.h"
#include "record/kernel/refusal.h"

namespace proflens {
namespace {

struct RingsTooLarge {};

// Its descriptor is negative, and errno is set, if the kernel refuses.
File open_counter(const Attribute& attribute, int32_t tid, int cpu) {
  std::string bytes = encode_attribute(attribute);
  std::string name = "a perf event";
  return {static_cast<int>(
              syscall(SYS_perf_event_open, bytes.data(), tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)),
          std::move(name)};
}

Error refused(int error_number, const Attribute& attribute, int32_t tid, const ProcFolder& proc) {
  return explain_refusal({error_number, attribute, tid, proc.setting("perf_event_paranoid")});
}

void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::vector<int32_t> processes_of(const std::vector<int32_t>& tids, const ProcFolder& proc) {
  std::vector<int32_t> pids;
  for (const int32_t tid : tids) {
    const auto pid = proc.process_of(tid);
    if (!pid) throw Error(fmt::format("there is no process or thread {}", tid));
    if (*pid == getpid()) throw Error(fmt::format("process {} is the recorder itself", tid));
    if (std::ranges::count(pids, *pid) == 0) pids.push_back(*pid);
  }
  return pids;
}

}  // namespace

KernelAbilities probe_kernel(const ProcFolder& proc) {
  const Attribute plain = dummy_attribute();
  if (open_counter(plain, 0, -1).descriptor() < 0) throw refused(errno, plain, 0, proc);
  const auto opens = [&](const auto& change) {
    Attribute attribute = plain;
    change(attribute);
    return open_counter(attribute, 0, -1).descriptor() >= 0;
  };
  constexpr uint64_t without_kernel = uint64_t{1} << index_of(AttributeFlag::exclude_kernel);
  return {.samples_kernel = opens([](Attribute& asked) { asked.flags &= ~without_kernel; }),
          .gives_build_ids = opens([](Attribute& asked) { asked.set(AttributeFlag::build_id); }),
          .counts_losses = opens([](Attribute& asked) { asked.read_format = read_with_losses; }),
          .max_frequency =
              static_cast<uint64_t>(proc.setting("perf_event_max_sample_rate").value_or(100'000))};
}

void Counters::Unmap::operator()(void* memory) const { munmap(memory, size); }

Counters::Counters(const RecordOptions& options, const KernelAbilities& abilities,
                   const ProcFolder& proc, uint64_t recording_id)
    : proc_(proc), cpus_(proc.online_cpus()) {
  constexpr size_t mebibyte = 1 << 20;
  allow_many_descriptors();
  const size_t wanted = std::clamp(
      std::bit_floor(32 * mebibyte / cpus_.size() / options.events.size()), mebibyte, 8 * mebibyte);
  const size_t least = std::max<size_t>(mebibyte / 32, 4 * sysconf(_SC_PAGESIZE));
  for (size_t ring_bytes = wanted; ring_bytes >= least; ring_bytes /= 2) {
    plan_ = plan_events(options, abilities, ring_bytes, recording_id);
    ring_of_.assign(plan_.opened.size() * cpus_.size(), SIZE_MAX);
    try {
      open_all(options.target);
      return;
    } catch (const RingsTooLarge&) {
      rings_.clear();
      memory_.clear();
    }
  }
  throw Error(
      "cannot record: this user's other recordings hold all the memory that it may lock (mmap: "
      "EPERM)")
      .with_advice("To mend it: sudo prlimit -p $$ --memlock=67108864");
}

void Counters::open_all(const RecordTarget& target) {
  if (target.all_cpus) {
    open_thread(-1, Follow::thread, true);
    attached_ = proc_.processes();
  } else if (target.held_child) {
    open_thread(*target.held_child, Follow::heirs, true);
  } else if (!target.threads.empty()) {
    // Any thread of the process may load a library.
    attached_ = processes_of(target.threads, proc_);
    open_processes(attached_, attached_.size(), Follow::heirs_for_changes);
    for (const int32_t tid : target.threads) open_thread(tid, Follow::thread, true);
  } else {
    const std::vector<int32_t> named = processes_of(target.processes, proc_);
    attached_ = proc_.with_descendants(named);
    std::erase(attached_, getpid());
    open_processes(attached_, named.size(), Follow::heirs);
  }
  if (rings_.empty()) throw Error("cannot record: the process has ended");
}

// Threads are listed again, since one that was not yet followed may have started another.
void Counters::open_processes(const std::vector<int32_t>& pids, size_t required, Follow follow) {
  constexpr int max_listings = 4;
  HashSet<int32_t> opened;
  for (int listing = 0; listing < max_listings; ++listing) {
    const size_t opened_before = opened.size();
    for (size_t index = 0; index < pids.size(); ++index) {
      for (const int32_t tid : proc_.threads_of(pids[index])) {
        if (opened.insert(tid).second) open_thread(tid, follow, index < required);
      }
    }
    if (opened.size() == opened_before) return;
    may_count_twice_ = listing > 0;
  }
}

void Counters::open_thread(int32_t tid, Follow follow, bool is_required) {
  for (size_t event = 0; event < plan_.opened.size(); ++event) {
    const bool is_for_changes = plan_.opened[event].role == EventRole::changes;
    const bool has_changes_already = follow == Follow::thread && tid != -1;
    if (is_for_changes ? has_changes_already : follow == Follow::heirs_for_changes) continue;
    Attribute attribute = plan_.opened[event].attribute;
    attribute.set(AttributeFlag::inherit, follow != Follow::thread);
    for (size_t cpu = 0; cpu < cpus_.size(); ++cpu) {
      File counter = open_counter(attribute, tid, cpus_[cpu]);
      if (counter.descriptor() >= 0) {
        add_counter(event, cpu, std::move(counter));
      } else if (errno == ESRCH || (errno == EACCES && !is_required)) {
        return;
      } else {
        throw refused(errno, attribute, tid, proc_);
      }
    }
  }
}

void Counters::add_counter(size_t event, size_t cpu, File counter) {
  size_t& ring = ring_of_[(event * cpus_.size()) + cpu];
  if (ring == SIZE_MAX) {
    const PlannedEvent& source = plan_.opened[event];
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t size = page + source.ring_bytes;
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, counter.descriptor(), 0);
    if (memory == MAP_FAILED) throw RingsTooLarge();
    memory_.emplace_back(memory, Unmap{size});
    ring = rings_.size();
    rings_.push_back({source, Ring(*static_cast<perf_event_mmap_page*>(memory),
                                   {static_cast<char*>(memory) + page, source.ring_bytes})});
  } else if (ioctl(counter.descriptor(), PERF_EVENT_IOC_SET_OUTPUT,
                   rings_[ring].counters.front().descriptor()) != 0) {
    throw Error::from_errno(counter.name(), "share a ring");
  }
  rings_[ring].counters.push_back(std::move(counter));
}

// Changes first, so that no sample is without its maps.
void Counters::enable() {
  for (const bool changes : {true, false}) {
    for (const EventRing& ring : rings_) {
      if ((ring.source.role == EventRole::changes) != changes) continue;
      for (const File& counter : ring.counters)
        ioctl(counter.descriptor(), PERF_EVENT_IOC_ENABLE, 0);
    }
  }
}

void Counters::disable() {
  for (const EventRing& ring : rings_) {
    for (const File& counter : ring.counters)
      ioctl(counter.descriptor(), PERF_EVENT_IOC_DISABLE, 0);
  }
}

uint64_t records_lost_from(const EventRing& ring) {
  uint64_t lost = 0;
  for (const File& counter : ring.counters) {
    std::array<uint64_t, 2> count_and_lost{};
    const ssize_t size = read(counter.descriptor(), count_and_lost.data(), sizeof count_and_lost);
    if (size == sizeof count_and_lost) lost += count_and_lost[1];
  }
  return lost;
}

}  // namespace proflens
