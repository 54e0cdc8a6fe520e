// The binaries of a recording. Each is opened as soon as it is mapped, since it may be deleted at
// any time, but is read and copied only if a sample needs it.
#pragma once

#include <future>
#include <map>
#include <memory>

#include "debug_files/file_cache.h"
#include "perf_data/write/features.h"
#include "read/perf/memory_mappings.h"
#include "record/kernel/proc_folder.h"
#include "symbolize/binary.h"

namespace proflens {

struct CodeFile {
  std::string path;  // as recorded
  std::string build_id;
  std::optional<File> file;              // until its first sample
  std::shared_ptr<const Binary> binary;  // from then on; it has no program if that was not found
};

class CodeFiles {
 public:
  CodeFiles(const ProcFolder& proc, FileCache& cache, uint64_t recording_id,
            Diagnostics& diagnostics)
      : proc_(proc), cache_(cache), recording_id_(recording_id), diagnostics_(diagnostics) {}

  std::shared_ptr<CodeFile> mapped_by(const MapRecord& map);
  const std::shared_ptr<const Binary>& sampled(CodeFile& code);
  void sampled_kernel();
  // Waits for the copies, and returns the ids of what was sampled.
  BuildIdTable finish();

 private:
  std::optional<File> open_mapped(const MapRecord& map) const;
  std::shared_ptr<const ElfFile> keep_and_read(const CodeFile& code, File file);
  std::shared_ptr<const ElfFile> keep_and_read_vdso();
  void in_background(std::future<void> work);

  const ProcFolder& proc_;
  FileCache& cache_;
  uint64_t recording_id_;
  Diagnostics& diagnostics_;
  std::map<std::string, std::shared_ptr<CodeFile>> known_;
  size_t next_sweep_ = 256;
  BuildIdTable sampled_;
  bool has_sampled_kernel_ = false;
  std::vector<std::future<void>> copying_;
};

}  // namespace proflens
