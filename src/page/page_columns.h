// The tree and the samples of a profile's page, as the columns that web/src/state/tree.js reads.
#pragma once

#include <cstdint>
#include <string>

#include "query/call_tree/path_profile.h"

namespace proflens {

inline constexpr uint64_t page_time_step = 1'000'000;  // the finest that a page shows

struct PageClock {
  uint64_t start = 0;
  uint64_t step = 1;
  uint64_t ticks = 1;
};

// Spans the samples, with those that filters removed. Steps are 1, 2 or 5 times a power of ten, and
// times multiples of them, so that a range on the page holds exactly the samples that a filter by
// time does.
PageClock page_clock(const PathProfile& paths, uint64_t max_ticks);

struct PageColumns {
  std::string bytes;
  uint64_t depth = 1;  // of the deepest path, with the root
};

PageColumns page_columns(const PathProfile& paths, const PageClock& clock);

}  // namespace proflens
