#pragma once

#include <cstdint>
#include <string>

namespace proflens {

// What an MMAP2 record says of a file when it has no build id.
struct FileIdentity {
  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t inode = 0;       // 0 when the record does not say
  uint64_t generation = 0;  // tells apart the files that had one inode number; 0 when unknown
};

// The latest date, in nanoseconds since 1970, that a record's time can stand for. That time counts
// from a boot: either the present one, or an earlier one, and then the true date is earlier still.
int64_t latest_date_of(uint64_t record_time);

// Whether the file that is at `path` now is another than the recorded one, or was written to after
// a date by which it had been mapped.
bool was_replaced(const std::string& path, const FileIdentity& recorded, int64_t mapped_by_ns);

}  // namespace proflens
