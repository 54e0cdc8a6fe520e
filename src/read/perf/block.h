#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/file.h"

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

}  // namespace proflens
