#pragma once

#include <string>

#include "io/file.h"

namespace proflens {

// The file that makes a directory a fleet store. It holds the schema's version.
inline std::string store_marker(const std::string& store) { return store + "/_proflens_store"; }

inline bool is_store(const std::string& path) { return is_regular_file(store_marker(path)); }

}  // namespace proflens
