#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/input.h"

namespace proflens {

// XXH128, in hex, of bytes after gzip or zstd is undone; for a directory, of its files in the order
// of their names. Stores rely on these never changing.
struct ContentIds {
  std::string profile;  // for a bundle, of the recording inside, which so counts once
  std::string file;     // stores of the first release know a bundle by this
};
ContentIds content_ids(Input input);

// XXH3's 64 bits of the three joined by NULs: the same for a function in every batch.
int64_t function_hash(std::string_view name, std::string_view file, std::string_view module);

}  // namespace proflens
