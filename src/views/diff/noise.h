// Confidence intervals for the difference between two sets of runs. docs/methods.md has more.
//
// Noise has two sources, and the margin is the wider of theirs. At 95%, in samples:
//
//   before           after             from sampling                from the runs' spread
//   100              130               1.96 sqrt(100 + 130) = 30    not known
//   80, 100, 120     110, 130, 150     1.96 sqrt(230 / 3) = 17      2.78 x 20 sqrt(2 / 3) = 45
//
// The first is Poisson's, and the second Student's, here with 4 degrees of freedom.
#pragma once

#include <span>

#include "base/hash.h"

namespace proflens {

// One quantity in one run.
struct Reading {
  double value;
  // What one sample adds to it. Counts of samples are Poisson, so its variance is value x step.
  // 0 if that is unknown.
  double step;
};

double mean_of(std::span<const Reading> readings);

struct SideMoments;

class MarginCalculator {
 public:
  // Half the width of an interval that misses the true difference with a chance of `alpha`.
  double margin(std::span<const Reading> before, std::span<const Reading> after, double alpha);
  // What the true difference exceeds the measured one by with a chance of only `alpha`.
  double upper_margin(std::span<const Reading> before, std::span<const Reading> after,
                      double alpha);

  // What a margin from `runs` a side is multiplied by with `more_runs` a side of the same spread.
  double narrowing(double runs, double more_runs, double alpha);

 private:
  double sampling_margin(const SideMoments& a, const SideMoments& b, double alpha);
  double spread_margin(const SideMoments& a, const SideMoments& b, double alpha);
  // Two-sided; 0 degrees of freedom stand for the normal distribution.
  double critical_value(double freedom, double alpha);

  HashMap<std::array<uint64_t, 2>, double> known_;
};

}  // namespace proflens
