#include "base/heap.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>

namespace proflens {

void tune_heap() {
  // Touching fresh pages costs more than most of our work on them, so freed memory is kept.
  constexpr int largest_reused_block = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_reused_block);
  mallopt(M_TRIM_THRESHOLD, 8 * largest_reused_block);

  // glibc reserves 64 MiB of addresses for each thread's arena, which `ulimit -v` counts.
  constexpr rlim_t bytes_per_arena = rlim_t{512} << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  mallopt(M_ARENA_MAX,
          static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur / bytes_per_arena, 1, 1024)));
}

}  // namespace proflens
