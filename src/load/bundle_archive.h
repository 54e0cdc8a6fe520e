#pragma once

#include <map>
#include <string>

#include "base/input.h"
#include "binary/packed_files.h"

namespace proflens {

// Any tar archive counts, so that one that is no bundle gets a message saying so.
bool is_bundle(Input& input);

struct BundleArchive {
  PackedFiles files;
  std::map<std::string, std::string, std::less<>> settings;
};

// Maps the archive into memory. Nothing is extracted, and no member's name is ever used as a path.
BundleArchive read_bundle_archive(Input& input);

}  // namespace proflens
