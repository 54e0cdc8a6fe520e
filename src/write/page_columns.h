// The numbers of a profile's page, as arrays that a script can use without decoding them.
// A column is the width of its numbers and their count, in 32 bits each, then the numbers: unsigned
// integers of 1, 2 or 4 bytes, or else doubles. All is little-endian and padded to 8 bytes.
#pragma once

#include <string>

#include "analyze/path_profile.h"

namespace proflens {

struct PageClock {
  uint64_t start = 0;
  uint64_t step = 1;
  uint64_t ticks = 1;
};

struct PageColumns {
  std::string bytes;   // in the order in which web/src/tree.js reads them
  uint64_t depth = 1;  // of the deepest path, with the root
};

// The samples must be in the order of their paths.
PageColumns page_columns(const PathProfile& paths, const PageClock& clock);

}  // namespace proflens
