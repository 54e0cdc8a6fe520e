// The file at a recorded path may be gone, stripped or rebuilt, and a wrong file gives wrong names
// without any sign. So candidates are tried in turn, and each must have the recorded build id.
// For /bin/app with the id ab12..., until there are both code and debug information:
//
//   1. the bundle that the recording came in
//   2. the binary that the user named, then ROOT/bin/app under each root, or in its container
//   3. perf's cache (~/.debug/.build-id/ab/12...), ROOT/usr/lib/debug/.build-id/, debug folders
//   4. the file that .gnu_debuglink names
//   5. if there are still no symbols: debuginfod, if it is allowed, and then .gnu_debugdata
//
// With no build id, a path is trusted only on the recording machine, or when the user vouches.
#pragma once

#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "debug_files/debug_file_finder.h"
#include "debug_files/debuginfod.h"
#include "debug_files/search_paths.h"
#include "symbolize/binary.h"
#include "symbolize/kernel_lists.h"

namespace proflens {

// Knows where a module's files may be, and accepts only those of the recorded build. Thread-safe.
class FileFinder {
 public:
  FileFinder(const SearchPaths& paths, Diagnostics& diagnostics);

  BinaryFiles find(const Module& module, bool may_download);
  const DebugFileFinder& debug_files() const { return debug_files_; }

 private:
  class Search;

  void find_locally(Search& search);
  void find_packed(Search& search) const;
  void find_last_resorts(Search& search);
  void find_program(Search& search);
  void find_vdso(Search& search);
  void find_kernel(Search& search);
  void find_kernel_module(Search& search);
  void find_by_build_id(Search& search);
  void find_debug_file(Search& search) const;
  void find_kernel_memory(Search& search) const;
  std::vector<std::string> kallsyms_candidates(const Search& search,
                                               const std::string& build_id) const;
  std::vector<std::string> roots_of(const Module& module) const;
  std::string find_jit_map(const Module& module) const;

  const SearchPaths& paths_;
  Diagnostics& diagnostics_;
  std::vector<std::string> roots_;  // "" is /
  std::vector<std::string> caches_;
  BuildIdIndex debug_dirs_;
  Debuginfod debuginfod_;
  KernelLists kernel_lists_;
  DebugFileFinder debug_files_{paths_, debug_dirs_, debuginfod_};
};

}  // namespace proflens
