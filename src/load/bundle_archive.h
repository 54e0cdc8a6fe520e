#pragma once

#include <map>
#include <string>

#include "debug_files/search_paths.h"
#include "io/input.h"

namespace proflens {

// Any tar archive counts, so that one that is no bundle gets a message saying so.
bool is_bundle(Input& input);

struct BundleMember {
  std::string name;  // for messages
  uint64_t offset = 0;
  uint64_t size = 0;
  int64_t modified_seconds = 0;
};

struct BundleArchive {
  PackedFiles files;
  // The recording, which may be larger than memory, and the files that flags named; by key.
  std::map<std::string, BundleMember> unmapped;
  std::map<std::string, std::string, std::less<>> settings;
};

// Maps members into memory. Nothing is extracted, and no member's name is ever used as a path.
BundleArchive read_bundle_archive(Input& input);

}  // namespace proflens
