#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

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

}  // namespace proflens
