#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "exec/progress.h"
#include "io/compression.h"
#include "perf_data/record_chunk.h"
#include "perf_data/recording.h"
#include "perf_data/stack_trimmer.h"

namespace proflens {

// Splits any source into records, from front to back. A compressed record is followed by the
// records inside it.
class RecordStream {
 public:
  RecordStream(RecordSource source, std::endian order, BlockPool& pool, Diagnostics& diagnostics,
               Progress* progress = nullptr);

  // For a file of which the reader skips most. Mapping it then costs less than copying it.
  void map_blocks() { maps_ = source_.file != nullptr; }
  // Drops the unused part of the stack copies in compressed samples, until the events change.
  void trim_stacks(const PerfHeader& header) { trimmer_ = StackTrimmer::for_events(header); }
  // False at the end. The record's body is valid until the next call.
  bool next(Record& record);
  // False at the end. Takes records until the samples move on to another block. What precedes a
  // damaged record is a chunk of its own, so the error comes with the next call.
  bool next(RecordChunk& chunk);
  bool is_compressed() const { return decompressor_ != nullptr; }
  // Once next() is false: the source ended inside a record.
  bool is_cut_short() const {
    return plain_.unsplit() > 0 || inflated_.unsplit() > 0 || payload_to_skip_ > 0;
  }

 private:
  // A block and how far it has been split.
  struct Window {
    std::shared_ptr<Block> block;
    size_t position = 0;
    size_t unsplit() const { return block->size - position; }
  };

  void fill(RecordChunk& chunk);
  void split_samples(Record record, std::vector<Record>& samples);
  bool split_record(Window& window, Record& record);
  std::span<char> make_room(Window& window);
  bool read_more();
  bool map_more();
  size_t bytes_to_next_record() const;
  bool decompress_more();
  void prepare_for_contents(const Record& record);
  void skip_payload();
  void report_leftovers();

  RecordSource source_;  // its offset is that of the next byte to read
  std::endian order_;
  BlockPool& pool_;
  Diagnostics& diagnostics_;
  Progress* progress_;
  Window plain_;
  Window inflated_;
  Window* current_ = &plain_;
  // All compressed records of a source form one stream, and inner records straddle them.
  std::unique_ptr<Decompressor> decompressor_;
  std::optional<StackTrimmer> trimmer_;
  std::string_view compressed_;
  uint64_t compressed_offset_ = 0;
  bool inside_compressed_ = false;
  bool maps_ = false;
  uint64_t payload_to_skip_ = 0;
  bool keeps_payload_ = false;
  std::string tracing_data_;
  std::optional<Record> next_sample_;  // the first of the next chunk
  std::exception_ptr failure_;
  bool has_ended_ = false;
};

}  // namespace proflens
