// The files in which one process names the code that it generates: /tmp/perf-PID.map, and perhaps a
// jitdump. They grow while it runs, a JVM's appears only as it ends, and in a container they vanish
// with it. So its /tmp is held open from the start.
#pragma once

#include <memory>

#include "debug_files/file_cache.h"
#include "record/kernel/proc_folder.h"
#include "symbolize/binary.h"

namespace proflens {

class JitFiles {
 public:
  JitFiles(int32_t pid, int32_t parent_pid, const ProcFolder& proc, bool removes_v8_logs);
  JitFiles(const JitFiles&) = delete;
  JitFiles& operator=(const JitFiles&) = delete;
  ~JitFiles();

  void add_dump(std::string_view path, const ProcFolder& proc);
  // What they say so far, for the rules by which to unwind that code.
  std::shared_ptr<const Binary> sampled();
  // Copies what is new, if the code has been sampled. Returns whether there was any.
  bool keep(FileCache& cache, uint64_t recording_id);
  // When node is asked for a map, it also leaves a log in its working directory.
  void remove_v8_logs();

 private:
  void open_map();

  int32_t pid_;
  int32_t inner_pid_;
  File temporary_folder_;
  std::optional<File> working_folder_;  // only if it may get logs of our making
  int64_t working_folder_date_ = 0;
  std::optional<File> map_;
  std::optional<File> dump_;
  std::string dump_path_;
  bool is_sampled_ = false;
  std::shared_ptr<const Binary> binary_;
};

}  // namespace proflens
