// Confidence intervals for the difference between two sets of runs. docs/methods.md has more.
//
// Noise has two sources, and the margin is the wider of theirs. At 95%, in samples:
//
//   before           after             from sampling                from the runs' spread
//   100              130               1.96 sqrt(100 + 130) = 30    not known
//   80, 100, 120     110, 130, 150     1.96 sqrt(230 / 3) = 17      2.78 x 20 sqrt(2 / 3) = 45
//
// The first is Poisson's, and the second Student's, here with 4 degrees of freedom.
//
// A fleet has a stratum for each service, whose runs are alike. The means of the strata add up, and
// so do their variances.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/hash.h"

namespace proflens {

// One quantity in one run.
struct Reading {
  double value;
  // What one sample adds to it. Counts of samples are Poisson, so its variance is value x step.
  // 0 if that is unknown.
  double step;
};

// Its runs before, and those after. One side may have none.
using Stratum = std::array<std::vector<Reading>, 2>;

// 0 of none.
double mean_of(std::span<const Reading> readings);

// A sum of estimated variances, with Satterthwaite's degrees of freedom.
class VarianceSum {
 public:
  // One that is known, and not estimated, has 0 degrees of freedom.
  void add(double variance, double freedom) {
    variance_ += variance;
    if (freedom > 0) uncertainty_ += variance * variance / freedom;
  }
  double variance() const { return variance_; }
  double freedom() const {
    constexpr double as_good_as_known = 1e6;
    return uncertainty_ > 0 ? std::min(variance_ * variance_ / uncertainty_, as_good_as_known) : 0;
  }

 private:
  double variance_ = 0;
  double uncertainty_ = 0;
};

struct Variances;

class MarginCalculator {
 public:
  // Half the width of an interval that misses the true difference with a chance of `alpha`.
  double margin(std::span<const Stratum> strata, double alpha);
  // What the true difference exceeds the measured one by with a chance of only `alpha`.
  double upper_margin(std::span<const Stratum> strata, double alpha);
  // What a margin from `runs` a side is multiplied by with `more_runs` a side of the same spread.
  double narrowing(double runs, double more_runs, double alpha);

 private:
  double wider_margin(double sampling, const Variances& variances, double alpha);
  // Two-sided; 0 degrees of freedom stand for the normal distribution.
  double critical_value(double freedom, double alpha);

  HashMap<std::array<uint64_t, 2>, double> known_;
};

}  // namespace proflens
