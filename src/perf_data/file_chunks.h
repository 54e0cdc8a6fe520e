// Lets several threads split one file into records. A record states only its own size, so a thread
// that starts in the middle has to guess where the next one begins:
//
//   records   | sample | sample | mmap | sample | sample | sample | sample |
//   ranges    [ 0                  [ 1                  [ 2
//   guesses                            ^                 ^
//
// A guess is proved when the chunk before ends there, as chunk 0 does here. Chunk 1 does not end at
// the second guess, which some bytes in a sample suggested, so range 2 is split again from the true
// position. A wrong guess costs time, and never changes a result.
#pragma once

#include "perf_data/record_chunk.h"
#include "perf_data/recording.h"

namespace proflens {

struct FileChunk : RecordChunk {
  uint64_t begin = 0;  // in the file
  uint64_t end = 0;
};

// Thread-safe.
class FileChunks {
 public:
  // `maps` is for a file of which the reader skips most. Mapping then costs less than copying.
  FileChunks(const RecordSource& source, std::endian order, BlockPool& pool, bool maps);

  // A range ends where the next one begins. Past the last, that is the end of the source.
  uint64_t start_of_range(size_t index) const;
  // The records that seem to begin in a range. Throws if the file has shrunk.
  void guess(size_t range, FileChunk& chunk) const;
  // The records from one that is known to be at `from`, until one begins at `until` or later.
  // There may be fewer. There is none if the first is damaged or changes how the rest is read, as a
  // compressed one does: a RecordStream must go on from there.
  void split(uint64_t from, uint64_t until, FileChunk& chunk) const;

 private:
  std::string_view load_block(uint64_t from, uint64_t until, FileChunk& chunk) const;
  bool seems_to_begin_records(std::string_view bytes) const;
  void split_bytes(std::string_view bytes, uint64_t from, uint64_t until, FileChunk& chunk) const;

  const RecordSource& source_;
  std::endian order_;
  BlockPool& pool_;
  bool maps_;
};

}  // namespace proflens
