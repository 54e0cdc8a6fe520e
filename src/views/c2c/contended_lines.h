// Cores keep memory in lines of 64 bytes. A load that finds its line modified in another core's
// cache has to fetch it from there, which is slow: Intel calls that a HITM. It happens just as well
// when the two threads use different variables that only lie in one line, which is false sharing.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "model/profile.h"

namespace proflens {

// Which loads rank the lines.
enum class Contention : uint8_t { all_hitm, local_hitm, remote_hitm, peer };

struct AccessCounts {
  Weight loads = 0;
  Weight stores = 0;
  Weight store_misses = 0;  // in the first level
  Weight locked = 0;
  Weight local_hitm = 0;
  Weight remote_hitm = 0;
  Weight peer = 0;
  Weight load_latency = 0;  // their sum

  void add(const MemoryAccess& access, Weight samples);
  Weight of(Contention kind) const;
};

// What one instruction did at one offset of a line.
struct LineAccess {
  uint64_t offset = 0;
  RowId first_row{};
  AccessCounts counts;
  std::set<int32_t> tids;
  std::set<int32_t> cpus;
};

enum class Sharing : uint8_t {
  unknown,  // the samples show one thread only
  of_data,  // several threads use one offset
  of_line,  // each offset has one thread: false sharing
};

struct ContendedLine {
  uint64_t address = 0;
  AccessCounts counts;
  Sharing sharing = Sharing::unknown;
  std::vector<LineAccess> accesses;  // by offset, and then the most contended first
};

struct ContentionOptions {
  std::optional<Contention> kind;  // by default HITMs, or where the processor has none, peers
  // What tells apart the accesses at one offset.
  bool by_instruction = true;
  bool by_module = false;
  bool by_process = false;
  bool by_thread = false;
  double least_percent = 0.1;
  uint64_t line_bytes = 64;
};

struct ContentionReport {
  Contention kind = Contention::all_hitm;
  AccessCounts totals;
  size_t contended_lines = 0;        // also those under the limit
  std::vector<ContendedLine> lines;  // the most contended first
};

// The profile must have memory details, threads and addresses.
ContentionReport find_contended_lines(const Profile& profile, const ContentionOptions& options);

}  // namespace proflens
