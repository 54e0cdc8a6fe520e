#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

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

 private:
  std::vector<std::string> folders_;
  std::once_flag walked_;
  std::multimap<std::string, std::string> paths_;
};

}  // namespace proflens
