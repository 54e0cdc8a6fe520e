#include "read/perf/block.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace proflens {

void BlockPool::FreeSlab::operator()(void* slab) const { std::free(slab); }

std::shared_ptr<Block> BlockPool::take() {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) add_slab();
  Block* block = spare_.back();
  spare_.pop_back();
  lock.unlock();
  block->size = 0;
  block->file = nullptr;
  const auto give_back = [this](Block* used) {
    const std::scoped_lock returning(mutex_);
    spare_.push_back(used);
  };
  return {block, give_back};
}

// Rounds of copied stacks keep tens of megabytes waiting. Huge pages spare their faults and TLB
// misses, but would cost a small file more than they save, so the first blocks come singly.
void BlockPool::add_slab() {
  constexpr size_t single_blocks = 8;
  constexpr size_t huge_page = size_t{2} << 20;
  const bool is_single = slabs_.size() < single_blocks;
  const size_t size = is_single ? sizeof(Block) : 2 * huge_page;
  void* slab = std::aligned_alloc(is_single ? alignof(Block) : huge_page, size);
  if (slab == nullptr) throw std::bad_alloc();
  slabs_.emplace_back(slab);
  if (!is_single) madvise(slab, size, MADV_HUGEPAGE);
  for (size_t at = 0; at + sizeof(Block) <= size; at += sizeof(Block)) {
    spare_.push_back(new (static_cast<char*>(slab) + at) Block);
  }
}

}  // namespace proflens
