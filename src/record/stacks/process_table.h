// What each process has mapped now. Unlike the reader's ProcessTracker it has no history, and
// forgets a process soon after its end, so that a build of a million processes takes no more memory
// than one of ten. Records must come in order of time.
#pragma once

#include <map>
#include <memory>

#include "base/hash.h"
#include "record/files/code_files.h"
#include "record/files/jit_files.h"

namespace proflens {

// One MMAP2 record. Later ones may cover parts of it.
struct MappedCode {
  Mapping mapping;
  std::shared_ptr<CodeFile> file;  // or else
  std::shared_ptr<JitFiles> jit;
  uint64_t sequence = 0;
  uint16_t misc = 0;
  std::string body;
};

class RunningProcess {
 public:
  const MappedCode* code_at(uint64_t address) const;
  // Changes whenever code_at() may.
  uint64_t version() const { return version_; }

 private:
  friend class ProcessTable;
  struct Piece {
    uint64_t end;
    std::shared_ptr<const MappedCode> code;
  };

  void map(std::shared_ptr<const MappedCode> code);

  uint64_t version_ = 0;
  std::map<uint64_t, Piece> pieces_;  // by start
  std::shared_ptr<const CodeFile> program_;
  std::map<int32_t, std::string> thread_names_;
  std::shared_ptr<JitFiles> jit_;
  int32_t parent_pid_ = 0;
  uint64_t ended_at_ = 0;
};

class ProcessTable {
 public:
  struct Setup {
    const ProcFolder& proc;
    CodeFiles& files;
    FileCache& cache;
    uint64_t recording_id = 0;
    bool removes_v8_logs = false;
  };
  explicit ProcessTable(const Setup& setup) : setup_(setup) {}

  // Gives a map the build id that the kernel could not read.
  void apply(KernelRecord& record);
  const RunningProcess& find(int32_t pid) const;
  // Those that have not ended, in order.
  std::vector<int32_t> running() const;
  // Copies what JITs have written, and forgets the processes that ended before that time. Returns
  // whether there were new names.
  bool tidy(uint64_t ended_before);
  // Records from which a reader would learn the same.
  std::vector<KernelRecord> restate() const;

 private:
  void apply_fork(const KernelRecord& record);
  void apply_exit(const KernelRecord& record);
  void apply_name(const KernelRecord& record);
  void apply_map(KernelRecord& record);
  void start_afresh(RunningProcess& process);

  Setup setup_;
  HashMap<int32_t, RunningProcess> processes_;
  RunningProcess unknown_;
  uint64_t sequence_ = 0;
};

}  // namespace proflens
