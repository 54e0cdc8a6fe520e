// What a large debug file has said about addresses, kept between runs. Inflating and walking a
// gigabyte of DWARF takes seconds, and the next view of a recording asks about the same addresses.
#pragma once

#include <mutex>
#include <span>

#include "base/hash.h"
#include "debug_files/file_cache.h"
#include "dwarf/debug_info.h"

namespace proflens {

// Thread-safe. A file that is damaged, or of another version, counts as empty.
class SourceCache {
 public:
  static bool is_worth_it(const ElfFile& debug_file);
  SourceCache(const ElfFile& debug_file, Diagnostics& diagnostics);

  // Those that it has no point for.
  std::vector<uint64_t> missing(std::span<const uint64_t> addresses) const;
  // `found` has lines, and its names must last as long as the cache.
  void add(std::span<const uint64_t> addresses, SourcePoints found);
  // Writes the file, unless this run has written nearly all of it already.
  void save();
  // None of the addresses may be missing.
  SourcePoints find(std::span<const uint64_t> addresses, SourceDetail detail) const;

 private:
  void parse();
  std::string serialize() const;

  FileCache folder_;
  std::string path_;
  mutable std::mutex mutex_;
  std::string bytes_;  // of the file as it was read, which names point into
  Arena scopes_;
  HashMap<uint64_t, SourcePoint> points_;
  size_t saved_points_ = 0;
};

}  // namespace proflens
