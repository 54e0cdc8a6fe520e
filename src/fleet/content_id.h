#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace proflens {

// XXH128 of a file after gzip or zstd is undone, in hex. For a directory, of its files in the
// order of their names. Stores rely on this never changing.
std::string content_id(const std::string& path);

// XXH3's 64 bits of the three joined by NULs: the same for a function in every batch.
int64_t function_hash(std::string_view name, std::string_view file, std::string_view module);

}  // namespace proflens
