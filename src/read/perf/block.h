#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "base/file.h"

namespace proflens {

// A buffer of records. Small enough to be still in the processor's cache when it is scanned.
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
  std::shared_ptr<Block> take() {
    const auto give_back = [this](Block* block) {
      const std::scoped_lock lock(mutex_);
      spare_.emplace_back(block);
    };
    std::unique_ptr<Block> block = take_spare();
    block->size = 0;
    block->file = nullptr;
    return {block.release(), give_back};
  }

 private:
  std::unique_ptr<Block> take_spare() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return std::make_unique_for_overwrite<Block>();
    std::unique_ptr<Block> block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Block>> spare_;
};

}  // namespace proflens
