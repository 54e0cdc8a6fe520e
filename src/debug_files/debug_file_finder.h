#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "debug_files/debuginfod.h"
#include "debug_files/search_paths.h"
#include "debug_files/system_package.h"
#include "elf/elf_file.h"

namespace proflens {

// Whether a file's build id is the recorded one. perf keeps at most 20 bytes and may pad with 0.
bool same_build(std::string_view recorded, std::string_view actual);

// "ab/cdef..." for the build id "abcdef...".
std::string build_id_subpath(const std::string& build_id);

// The ELF files under some folders, whatever their names. The first lookup walks the folders.
class BuildIdIndex {
 public:
  explicit BuildIdIndex(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  std::vector<std::string> paths_of(const std::string& build_id);
  size_t file_count();

 private:
  void walk();

  std::vector<std::string> folders_;
  std::once_flag walked_;
  size_t file_count_ = 0;
  std::multimap<std::string, std::string> paths_;
};

// What debug data says about a file that completes it.
struct DebugFileRequest {
  std::string key;                      // identifies it, also in a bundle
  std::vector<std::string> paths;       // on the recorded machine
  std::vector<std::string> neighbours;  // relative to the two paths below, and to --debug-dir
  std::string module_path;              // on the recorded machine
  std::string debug_path;               // on this one
  std::string build_id;
  bool may_download = true;
};

// How the paths in debug data lead to source files here.
struct SourcePaths {
  std::vector<std::pair<std::string, std::string>> remaps;  // a prefix and its replacement
  std::vector<std::string> folders;                         // searched for ever shorter path tails
};

struct SourceText {
  std::string text;
  int64_t modified_seconds = 0;  // 0 when it is known to be the text that was compiled
};

// Finds the files that only lines, inlines and annotation need. Thread-safe.
class DebugFileFinder {
 public:
  using Accept = std::function<bool(const std::shared_ptr<const ElfFile>&)>;

  DebugFileFinder(const SearchPaths& paths, BuildIdIndex& debug_dirs, Debuginfod& debuginfod)
      : paths_(paths), debug_dirs_(debug_dirs), debuginfod_(debuginfod) {}

  // The first candidate that is accepted, or null.
  std::shared_ptr<const ElfFile> find(const DebugFileRequest& request, const Accept& accept) const;
  std::optional<SourceText> source(const std::string& path, const std::string& build_id,
                                   const SourcePaths& where) const;
  // How many files the debug folders hold.
  size_t searched_file_count() const { return debug_dirs_.file_count(); }
  // That of the file at `path` under `root`.
  std::optional<SystemPackage> package_of(const std::string& root, const std::string& path) const;
  // What find() has returned so far, by key.
  std::map<std::string, std::shared_ptr<const ElfFile>> found() const;

 private:
  std::shared_ptr<const ElfFile> search(const DebugFileRequest& request,
                                        const Accept& accept) const;
  std::vector<std::string> local_candidates(const DebugFileRequest& request) const;

  const SearchPaths& paths_;
  BuildIdIndex& debug_dirs_;
  Debuginfod& debuginfod_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const ElfFile>> found_;
  mutable std::map<std::string, std::optional<SystemPackage>> packages_;
};

}  // namespace proflens
