// The tree and the samples of a profile's page, as the columns that tree.js and samples.js of
// web/src/state read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "page/profile_page.h"
#include "query/call_tree/path_profile.h"

namespace proflens {

// In nanoseconds.
struct PageClock {
  uint64_t start = 0;
  uint64_t step = 1;  // of a bar of the overview
  uint64_t ticks = 1;
  // Samples of one thread and stack are added up within this, which divides a step. A range of
  // whole grains so has exactly the weight that a filter by time gives it.
  uint64_t grain = 1;
};

// Spans the recording, from a whole millisecond. Steps are 1, 2 or 5 times a power of ten.
PageClock page_clock(const ProfilePage& page, uint64_t max_ticks);

struct PageColumns {
  std::string bytes;
  uint64_t depth = 1;  // of the deepest path, with the root
  size_t samples = 0;  // the most that one series has
};

PageColumns page_columns(const PathProfile& paths, const std::vector<PathSample>& waits,
                         const PageClock& clock);

}  // namespace proflens
