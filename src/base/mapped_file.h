#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.h"

namespace proflens {

// A part of a file in private, writable memory. Should the file lose it meanwhile, the program ends
// with an error when it next looks there.
std::string_view map_file(const File& file, uint64_t offset, uint64_t size);
void unmap_file(std::string_view bytes);

}  // namespace proflens
