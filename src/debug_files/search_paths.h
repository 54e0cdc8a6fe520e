#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/module.h"

namespace proflens {

struct PackedFile {
  std::string name;        // for messages
  std::string_view bytes;  // in private, writable memory
};

// The files that came with a recording in a bundle. Their keys are part of the bundle's format.
struct PackedFiles {
  std::string archive;
  std::map<std::string, PackedFile> by_key;  // keys are made printable
  std::shared_ptr<const void> memory;

  const PackedFile* find(const std::string& key) const {
    const auto found = by_key.find(printable(key));
    return found == by_key.end() ? nullptr : &found->second;
  }
};

// `role` is "program", "debug" or "symbols".
inline std::string packed_key(std::string_view role, const Module& module) {
  return std::string(role) + ' ' + module.build_id + ' ' + module.path;
}

inline std::string packed_source_key(const std::string& path) { return "source " + path; }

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
