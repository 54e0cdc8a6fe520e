#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.h"

namespace proflens {

// A part of a file in private, writable memory. Should the file lose it meanwhile, the program ends
// with an error when it next looks there.
class MappedFile {
 public:
  MappedFile(const File& file, uint64_t offset, uint64_t size);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_{""};
};

}  // namespace proflens
