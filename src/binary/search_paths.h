#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace proflens {

struct PackedFiles;

// Where to look for the files that name a profile's addresses.
struct SearchPaths {
  std::vector<std::string> roots;       // --symfs; with none, the root is /
  std::vector<std::string> debug_dirs;  // searched by build id
  std::string build_id_cache;           // perf's; empty for ~/.debug
  std::string vmlinux;
  std::string kallsyms;
  std::string binary;                 // the profiled program, for formats that do not name it
  std::string map;                    // or its symbols, as System.map or nm text
  std::optional<uint64_t> text_base;  // where a histogram's addresses begin, if not as usual
  // Use this machine's files for a recording from elsewhere that has no build ids, and
  // those that look newer than the recording.
  bool trust_local_files = false;
  bool debuginfod = false;                    // ask the servers of DEBUGINFOD_URLS
  std::shared_ptr<const PackedFiles> packed;  // a bundle's files, which come before all others
};

}  // namespace proflens
