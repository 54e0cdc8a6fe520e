// Makes a path profile small enough for a page, without changing any total.
#pragma once

#include <cstdint>

#include "query/call_tree/path_profile.h"

namespace proflens {

// The share of its series' total below which a path is not among the `count` heaviest.
double share_of_heaviest_paths(const PathProfile& paths, size_t count);

// A path of at most `share` in every series gives way to a frame named [pruned]. Its samples keep
// their last function, so self weights stay exact; exact inclusive ones go to listed_inclusive.
PathProfile prune_paths(const PathProfile& paths, double share);

// Rounds times down to a multiple of `step`, sorts the samples by path and merges equal ones.
void bucket_path_samples(PathProfile& paths, uint64_t step);

struct TimeSpan {
  uint64_t first = 0;
  uint64_t last = 0;
};
TimeSpan time_span_of(const PathProfile& paths);

}  // namespace proflens
