// A file must be whole whenever its writer is killed. But its table of features, without which the
// compressed data cannot be read, has to lie right behind the data, where the next records go. So
// they go behind the table, and the mark that ends each round then grows to cover it:
//
//   before       header | records ROUND | table
//   1. append    header | records ROUND | table   records ROUND table
//   2. cover     header | records ROUND...|....   records ROUND table
//   3. commit    header | records ROUND........   records ROUND | table
//
// The bars show the data as the header states it. Steps 2 and 3 are one small write each.
#pragma once

#include <functional>

#include "io/file.h"
#include "io/zstd_stream.h"
#include "perf_data/write/features.h"

namespace proflens {

// Records, of which none is older than those of the round before the last.
struct Round {
  std::string records;
  // Of all samples so far.
  uint64_t first_time = 0;
  uint64_t last_time = 0;
  BuildIdTable build_ids;  // only the last round has any
};

// After an Error it takes no more rounds, but those before are safe.
using RoundWriter = std::function<void(const Round&)>;

class PerfFileWriter {
 public:
  using WriteAt = std::function<void(uint64_t offset, std::string_view bytes)>;

  // Writes a whole file, without records.
  PerfFileWriter(WriteAt write_at, std::span<const DescribedEvent> events, FeatureSet features);
  void add(const Round& round);

 private:
  struct Place {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  void append(std::string records, const FeatureSet& changed);
  std::string header() const;

  WriteAt write_at_;
  ZstdStream stream_;
  Place attributes_;
  Place data_;
  std::map<Feature, Place> features_;
  uint64_t size_ = 0;
};

// What perf's pipe mode has in place of a header.
std::string pipe_head(std::span<const DescribedEvent> events, const FeatureSet& features);

class PerfPipeWriter {
 public:
  PerfPipeWriter(const File& pipe, std::span<const DescribedEvent> events, FeatureSet features);
  void add(const Round& round);

 private:
  const File& pipe_;
  ZstdStream stream_;
};

}  // namespace proflens
