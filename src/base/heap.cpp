#include "base/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace proflens {
namespace {

// Most systems give huge pages only on request. They spare page faults and TLB misses, a seventh
// of a report's time. The heap's start keeps small pages, so that a tiny run stays tiny.
void grow_heap_with_huge_pages() {
  constexpr int growth = 192 << 20;
  constexpr int usual_growth = 128 << 10;
  constexpr uintptr_t huge_page = uintptr_t{2} << 20;
  char* const old_end = static_cast<char*>(sbrk(0));
  mallopt(M_TOP_PAD, growth);
  void* volatile block = std::malloc(huge_page);
  std::free(block);
  mallopt(M_TOP_PAD, usual_growth);
  const size_t small = huge_page + (-reinterpret_cast<uintptr_t>(old_end) % huge_page);
  const auto added = static_cast<size_t>(static_cast<char*>(sbrk(0)) - old_end);
  if (added > small) madvise(old_end + small, added - small, MADV_HUGEPAGE);
}

}  // namespace

void tune_heap() {
  // Touching fresh pages costs more than most of our work on them, so freed memory is kept.
  constexpr int largest_reused_block = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_reused_block);
  mallopt(M_TRIM_THRESHOLD, 8 * largest_reused_block);

  // `ulimit -v` counts reserved addresses too, such as the 64 MiB of each thread's arena.
  constexpr rlim_t bytes_per_arena = rlim_t{512} << 20;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const rlim_t arenas = limit.rlim_cur / bytes_per_arena;
  if (limit.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(arenas, 1, 1024)));
  }
  if (arenas >= 4) grow_heap_with_huge_pages();
}

}  // namespace proflens
