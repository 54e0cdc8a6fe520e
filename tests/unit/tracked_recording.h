#pragma once

#include <string>

#include "read/perf/process_tracker.h"
#include "unit/bytes.h"

namespace proflens {

// Gives a tracker records that are laid out as perf_event_open(2) says.
struct TrackedRecording {
  struct ThreadIds {
    int32_t pid;
    int32_t tid = pid;
  };
  struct Region {
    uint64_t start;
    uint64_t size;
    uint64_t file_offset = 0;
  };

  void comm(uint64_t time, ThreadIds thread, const std::string& name) {
    apply(time, RecordType::comm, 0, bytes_of(thread) + name + '\0');
  }
  void fork(uint64_t time, ThreadIds parent, ThreadIds child, uint16_t misc = 0) {
    apply(time, RecordType::fork, misc,
          bytes_of(child.pid, parent.pid, child.tid, parent.tid, time));
  }
  void mmap(uint64_t time, ThreadIds thread, Region region, const std::string& path,
            CpuMode mode = CpuMode::user) {
    apply(time, RecordType::mmap, static_cast<uint16_t>(mode),
          bytes_of(thread, region) + path + '\0');
  }
  void ksymbol(uint64_t time, uint64_t start, uint32_t size, const std::string& name,
               uint16_t flags = 0) {
    constexpr uint16_t bpf = 1;
    apply(time, RecordType::ksymbol, 0, bytes_of(start, size, bpf, flags) + name + '\0');
  }
  void apply(uint64_t time, RecordType type, uint16_t misc, const std::string& body) {
    tracker.apply({type, misc, body}, {time});
  }

  TaskState state_at(uint64_t time, ThreadIds thread) {
    holds = {};
    return tracker.state_at(thread.pid, thread.tid, {time}, holds);
  }

  PerfHeader header;
  ProcessTracker tracker{header};
  OrderRange holds;  // of the last state asked for
};

}  // namespace proflens
