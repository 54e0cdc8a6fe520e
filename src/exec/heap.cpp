#include "exec/heap.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/arena.h"

namespace proflens {
namespace {

constexpr int largest_reused_block = 32 << 20;

rlim_t address_space_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

// `ulimit -v` counts addresses that are only reserved.
bool has_addresses_to_spare() { return address_space_limit() >= rlim_t{2} << 30; }

// Huge pages spare page faults and TLB misses, a seventh of a report's time. The heap's start keeps
// small pages, so that a tiny run stays tiny.
void grow_heap_with_huge_pages() {
  constexpr int growth = 192 << 20;
  constexpr int usual_growth = 128 << 10;
  char* const old_end = static_cast<char*>(sbrk(0));
  mallopt(M_TOP_PAD, growth);
  void* volatile block = std::malloc(huge_page_bytes);
  std::free(block);
  mallopt(M_TOP_PAD, usual_growth);
  const auto added = static_cast<size_t>(static_cast<char*>(sbrk(0)) - old_end);
  if (added > huge_page_bytes)
    ask_for_huge_pages(old_end + huge_page_bytes, added - huge_page_bytes);
}

}  // namespace

void tune_heap() {
  // Touching fresh pages costs more than most of our work on them, so freed memory is kept.
  mallopt(M_MMAP_THRESHOLD, largest_reused_block);
  mallopt(M_TRIM_THRESHOLD, 8 * largest_reused_block);
  if (const rlim_t limit = address_space_limit(); limit != RLIM_INFINITY) {
    constexpr rlim_t bytes_per_arena = rlim_t{512} << 20;  // each reserves 64 MiB
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(limit / bytes_per_arena, 1, 1024)));
  }
  if (has_addresses_to_spare()) grow_heap_with_huge_pages();
}

void tune_thread_heap() {
  if (!has_addresses_to_spare()) return;
  // The advice outlasts the block, whose memory the thread's next allocations take.
  constexpr size_t size = largest_reused_block - (2 * huge_page_bytes);
  void* block = std::aligned_alloc(huge_page_bytes, size);
  if (block != nullptr) ask_for_huge_pages(block, size);
  std::free(block);
}

}  // namespace proflens
