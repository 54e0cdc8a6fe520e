#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "exec/progress.h"
#include "io/compression.h"
#include "io/file.h"
#include "perf_data/record.h"
#include "perf_data/recording.h"

namespace proflens {

// Records in memory: in a buffer of a BlockPool, or in a mapping of their file.
struct Block {
  static constexpr size_t buffer_bytes = size_t{256} << 10;

  char* bytes = nullptr;
  size_t size = 0;
  // Where the same bytes can be read again; null for piped and decompressed ones.
  const File* file = nullptr;
  uint64_t file_offset = 0;
  bool is_mapped = false;
};

std::shared_ptr<Block> map_block(const File& file, uint64_t offset, size_t size);

// Reuses buffers, which spares page faults. Thread-safe; must outlive its blocks.
class BlockPool {
 public:
  std::shared_ptr<Block> take();

 private:
  struct FreeSlab {
    void operator()(void* slab) const;
  };

  void add_slab();

  std::mutex mutex_;
  std::vector<std::unique_ptr<void, FreeSlab>> slabs_;
  std::vector<char*> spare_;
};

// Splits a source into records. A compressed record is followed by the records inside it.
class RecordStream {
 public:
  RecordStream(RecordSource source, std::endian order, BlockPool& pool, Diagnostics& diagnostics,
               Progress* progress = nullptr);

  // For a reader that keeps no block: the whole source then passes through the same memory.
  void overwrite_blocks() { overwrites_ = true; }
  // For a file of which the reader skips most. Mapping it then costs less than copying it.
  void map_blocks() { maps_ = source_.file != nullptr; }
  // A pipe has it after a record, where a file has a feature.
  void keep_tracing_data_in(std::string& text) { tracing_data_ = &text; }
  // False at the end. The record lies in block().
  bool next(Record& record);
  // A shortcut after a sample. False, and no record is taken, unless another lies right behind.
  bool next_sample(Record& record) {
    Window& window = *current_;
    if (window.unsplit() < record_header_bytes) return false;
    const char* start = &window.block->bytes[window.position];
    const size_t size = load<uint16_t>(start + 6, order_);
    if (RecordType{load<uint32_t>(start, order_)} != RecordType::sample ||
        size < record_header_bytes || size > window.unsplit()) {
      return false;
    }
    if (&window == &plain_) record.file_offset += record.body.size() + record_header_bytes;
    record.misc = load<uint16_t>(start + 4, order_);
    record.body = {start + record_header_bytes, size - record_header_bytes};
    window.position += size;
    if (maps_ && (3 * size) + 256 < window.unsplit()) prefetch_sample(start + (3 * size));
    return true;
  }
  // Once next() is false: the source ended inside a record.
  bool is_cut_short() const {
    return plain_.unsplit() > 0 || inflated_.unsplit() > 0 || payload_to_skip_ > 0;
  }
  const std::shared_ptr<Block>& block() const { return current_->block; }

 private:
  // A block and how far it has been split.
  struct Window {
    std::shared_ptr<Block> block;
    size_t position = 0;
    size_t unsplit() const { return block->size - position; }
  };

  // Nothing has brought a mapping into the cache, but its samples are nearly of one size. What is
  // read of each are the fields before its stack, and the last word.
  [[gnu::always_inline]] static void prefetch_sample(const char* start) {
    for (const int offset : {-8, 56, 184, 248}) __builtin_prefetch(start + offset);
  }

  bool split_record(Window& window, Record& record);
  std::span<char> make_room(Window& window);
  bool read_more();
  bool map_more();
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
  std::string_view compressed_;
  uint64_t compressed_offset_ = 0;
  bool inside_compressed_ = false;
  bool overwrites_ = false;
  bool maps_ = false;
  uint64_t payload_to_skip_ = 0;
  std::string* tracing_data_ = nullptr;
  bool keeps_payload_ = false;
};

}  // namespace proflens
