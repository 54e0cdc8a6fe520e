#pragma once

#include <vector>

#include "views/diff/difference.h"
#include "views/diff/noise.h"

namespace proflens {

// What a run's weights are multiplied by to compare with the first run's: for its unit, its rate of
// sampling and its work.
double weight_factor(const ProfiledRun& run, const ProfiledRun& first, bool same_unit);

// Turns the weights of the runs into readings, and those into changes.
class ChangeMeter {
 public:
  // The first `runs_before` are one side.
  ChangeMeter(const RunList& runs, size_t runs_before, bool same_unit);

  // `samples` is 0 where they were not counted.
  void set(size_t run, Weight weight, Weight samples);
  void set_totals();
  void set_lost();

  // These are of the weights that were set last.
  std::span<const Reading> readings() const { return absolute_; }
  WeightChange means() const { return {means_of(absolute_), means_of(shares_)}; }
  WeightChange change(double alpha);
  Change absolute_change(double alpha);
  // What the true growth is below, but for a chance of `alpha`.
  double ceiling(double alpha);
  // The one-sided margin that that has, of weights or of shares.
  double upper_margin(double alpha, bool of_shares);

 private:
  struct RunScale {
    double factor;
    Weight total;
    double period;  // on average
    double lost;
  };

  Change means_of(std::span<const Reading> readings) const;
  double margin_of(std::span<const Reading> readings, double alpha);

  size_t runs_before_;
  bool knows_noise_;
  std::vector<RunScale> scales_;
  std::vector<Reading> absolute_;
  std::vector<Reading> shares_;
  MarginCalculator margins_;
};

}  // namespace proflens
