// The unit in which records pass from a file to those who decode them.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/file.h"
#include "perf_data/record.h"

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

// A record with a copy of its body, so that it can outlive its block.
class CopiedRecord {
 public:
  explicit CopiedRecord(const Record& record) : record_(record), body_(record.body) {}

  Record get() const { return {record_.type, record_.misc, body_, record_.file_offset}; }

 private:
  Record record_;
  std::string body_;
};

// Records that follow each other.
struct RecordChunk {
  struct Other {
    CopiedRecord record;
    size_t samples_before;
  };

  std::shared_ptr<Block> block;  // has the bodies of the samples
  std::vector<Record> samples;
  std::vector<Other> others;
  std::string tracing_data;  // which a pipe has after a record, where a file has a feature

  void add_other(const Record& record) { others.push_back({CopiedRecord(record), samples.size()}); }
  void clear() {
    block.reset();
    samples.clear();
    others.clear();
    tracing_data.clear();
  }
};

// Nothing has brought a mapping into the cache, but its samples are nearly of one size. What is
// read of each are the fields before its stack, and the last word.
[[gnu::always_inline]] inline void prefetch_mapped_sample(std::string_view rest, size_t size) {
  if ((3 * size) + 256 >= rest.size()) return;
  for (const int offset : {-8, 56, 184, 248}) __builtin_prefetch(&rest[3 * size] + offset);
}

}  // namespace proflens
