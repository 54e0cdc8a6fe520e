#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace proflens {

// What an MMAP2 record says of a file when it has no build id.
struct FileIdentity {
  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t inode = 0;       // 0 when the record does not say
  uint64_t generation = 0;  // tells apart the files that had one inode number; 0 when unknown
};

// Whether the file that is at `path` now is another than the recorded one, or was written to after
// the recording had finished.
bool was_replaced(const std::string& path, const FileIdentity& recorded,
                  std::optional<int64_t> finished_ns);

}  // namespace proflens
