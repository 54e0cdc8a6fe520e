// When is a function denser than chance explains? Number the samples in order of time, and take the
// numbers of those that have the function:
//
//   samples   . . x . . . . . x . . x x x . x x x x . . . . x . .
//                                   [    a burst    ]
//
// A window's score is the log-likelihood ratio of "its share differs from the rest's" against "one
// share holds throughout". That is a scan statistic. Were samples independent, no window would
// score above the logarithm of how many were tried. But they are not, since a program stays a while
// in each function. So the threshold is raised by how much the run's own short stretches score
// above independent ones.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace proflens {

// Rising numbers of the samples that have a function.
using Hits = std::span<const uint32_t>;

// With fewer hits, a burst is a passing event and no episode.
inline constexpr uint32_t min_burst_hits = 16;

struct Burst {
  uint32_t first = 0;  // both are hits
  uint32_t last = 0;
  uint32_t hits = 0;
  double score = 0;

  uint32_t length() const { return last - first + 1; }
};

// Of `hits` among `length` samples, out of `all_hits` among `all_samples`. 0 unless they are
// denser.
double burst_score(double hits, double length, double all_hits, double all_samples);

// What the best window stays under, in 99 runs of 100, if the samples are independent.
double independent_threshold(uint64_t hits_of_all_functions);

// How much to add to that for samples that are not. A stretch has `stretch_length` samples.
double threshold_for_rhythm(std::span<const Hits> functions, uint32_t sample_count,
                            uint32_t stretch_length);

// Whether any window reaches the threshold.
bool has_burst(Hits hits, uint32_t sample_count, double threshold);
// All that do, in order. They do not overlap.
std::vector<Burst> find_bursts(Hits hits, uint32_t sample_count, double threshold);

}  // namespace proflens
