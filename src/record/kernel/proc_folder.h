#pragma once

#include <string>
#include <vector>

#include "record/kernel/kernel_record.h"

namespace proflens {

struct Sleeper {
  uint64_t stack_pointer = 0;
  uint64_t program_counter = 0;
};

// What /proc and /sys say. A process may end at any time, and then the answers are empty.
class ProcFolder {
 public:
  // The folder that holds both.
  explicit ProcFolder(std::string root = "") : root_(std::move(root)) {}

  std::string path(int32_t pid, std::string_view entry) const;
  std::string read(int32_t pid, std::string_view entry) const;
  // One of /proc/sys/kernel.
  std::optional<int64_t> setting(std::string_view name) const;
  std::vector<int> online_cpus() const;

  std::vector<int32_t> processes() const;
  std::vector<int32_t> threads_of(int32_t pid) const;
  std::optional<int32_t> process_of(int32_t tid) const;
  // The pid by which a process in a container knows itself.
  int32_t inner_pid(int32_t pid) const;
  bool is_asleep(int32_t tid) const;
  // Nothing for a thread that runs, or that this user may not trace.
  std::optional<Sleeper> sleeper(int32_t tid) const;
  bool may_trace(int32_t tid) const { return !read(tid, "syscall").empty(); }
  // These first, then their children and so on.
  std::vector<int32_t> with_descendants(std::vector<int32_t> pids) const;
  // Of the mapping that holds an address; 0 if none does.
  uint64_t end_of_mapping(int32_t pid, uint64_t address) const;

  // The records that we would have had, had we been there from the start.
  std::vector<KernelRecord> describe_process(int32_t pid) const;
  std::vector<KernelRecord> describe_kernel() const;
  std::string kernel_build_id() const;
  std::string kernel_symbols() const;

 private:
  std::string root_;
};

// As much as can be read from that address on.
std::string read_process_memory(int32_t tid, uint64_t address, size_t size);

}  // namespace proflens
