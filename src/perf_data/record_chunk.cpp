#include "perf_data/record_chunk.h"

#include <cstdlib>
#include <new>

#include "base/arena.h"

namespace proflens {

std::shared_ptr<Block> map_block(const File& file, uint64_t offset, size_t size) {
  struct MappedBlock {
    MappedFile mapping;
    Block block;
  };
  const std::shared_ptr<MappedBlock> both(new MappedBlock{{file, offset, size}});
  both->block = {const_cast<char*>(both->mapping.bytes().data()), size, &file, offset, true};
  return {both, &both->block};
}

void BlockPool::FreeSlab::operator()(void* slab) const { std::free(slab); }

std::shared_ptr<Block> BlockPool::take() {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) add_slab();
  char* buffer = spare_.back();
  spare_.pop_back();
  lock.unlock();
  const auto give_back = [this](Block* block) {
    const std::unique_ptr<Block> used(block);
    const std::scoped_lock returning(mutex_);
    spare_.push_back(used->bytes);
  };
  return {new Block{buffer}, give_back};
}

// A round can keep tens of megabytes waiting. Huge pages spare their faults and TLB misses, but
// would cost a small file more than they save, so the first buffers come singly.
void BlockPool::add_slab() {
  constexpr size_t single_buffers = 8;
  constexpr size_t cache_line_bytes = 64;
  const bool is_single = slabs_.size() < single_buffers;
  const size_t size = is_single ? Block::buffer_bytes : 2 * huge_page_bytes;
  void* slab = std::aligned_alloc(is_single ? cache_line_bytes : huge_page_bytes, size);
  if (slab == nullptr) throw std::bad_alloc();
  slabs_.emplace_back(slab);
  ask_for_huge_pages(slab, size);
  for (size_t at = 0; at < size; at += Block::buffer_bytes) {
    spare_.push_back(static_cast<char*>(slab) + at);
  }
}

}  // namespace proflens
