// A process in a container has its own root, in which its paths mean other files than ours, and its
// own pid, which is in the name of its JIT map. A recording has neither, but /proc has both for as
// long as the process runs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/hash.h"

namespace proflens {

struct LiveProcess {
  std::string folder;  // "/proc/PID"
  std::string root;    // empty if it is ours. Processes that share one have the same path to it
  int32_t inner_pid = 0;

  // Where the file that it mapped at an address can be read, also after it was deleted.
  // Empty if another is there by now.
  std::string file_mapped_at(uint64_t address, std::string_view path) const;
};

class LiveProcesses {
 public:
  explicit LiveProcesses(std::string proc = "/proc") : proc_(std::move(proc)) {}

  // Null if the process has ended. Pids are reused, so it must have started by the date of a
  // record, in nanoseconds since 1970, and still have the memory that the record maps.
  const LiveProcess* find(int32_t pid, int64_t recorded_by_ns, uint64_t mapped_address);

 private:
  struct Known {
    LiveProcess process;
    std::string maps;
    int64_t started_ns = INT64_MAX;
    bool is_confirmed = false;
  };

  Known read_process(int32_t pid);

  std::string proc_;
  std::optional<HashSet<int32_t>> running_;
  std::map<int32_t, Known> known_;
  HashMap<std::string, std::string> root_of_view_;
};

}  // namespace proflens
