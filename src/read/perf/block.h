#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "base/file.h"

namespace proflens {

// A buffer of records.
struct Block {
  static constexpr size_t capacity = size_t{256} << 10;

  size_t size = 0;
  // Where the same bytes can be read again; null for piped and decompressed ones.
  const File* file = nullptr;
  uint64_t file_offset = 0;
  alignas(64) std::array<char, capacity> bytes;
};

// Reuses blocks, which spares page faults. Thread-safe; must outlive its blocks.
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
  std::vector<Block*> spare_;
};

}  // namespace proflens
