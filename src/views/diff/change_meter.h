#pragma once

#include <vector>

#include "views/diff/difference.h"
#include "views/diff/noise.h"

namespace proflens {

// Turns the weights of the runs into readings, and those into changes.
class ChangeMeter {
 public:
  // The first `runs_before` are one side.
  ChangeMeter(const RunList& runs, size_t runs_before, bool same_unit);

  // Whether some stratum has more than one run a side.
  bool has_spread() const;
  size_t stratum_count() const { return absolute_.size(); }
  // What a run's weights are multiplied by, so that those of its side add up to its figures.
  double part_of_side(size_t run, bool of_shares) const;

  // `samples` is 0 where they were not counted.
  void set(size_t run, Weight weight, Weight samples);
  void set_totals();
  void set_lost();

  // These are of the weights that were set last.
  const Reading& reading(size_t run) const;
  // The sum of the means of the other strata on that run's side.
  double rest_of_side(size_t run) const;
  WeightChange means() const { return {means_of(absolute_), means_of(shares_)}; }
  WeightChange change(double alpha);
  Change absolute_change(double alpha);
  // What the true growth is below, but for a chance of `alpha`.
  double ceiling(double alpha);
  // The one-sided margin that that has, of weights or of shares.
  double upper_margin(double alpha, bool of_shares);

 private:
  struct RunScale {
    size_t stratum;
    size_t side;
    size_t place;   // among the stratum's runs of that side
    double factor;  // for its unit, its rate of sampling and its work
    Weight total;
    double period;  // on average
    double lost;
    double stratum_share = 1;  // of its side's total
  };
  static Change means_of(std::span<const Stratum> strata);
  double margin_of(std::span<const Stratum> strata, double alpha);

  bool knows_noise_ = true;
  std::vector<RunScale> scales_;
  std::vector<Stratum> absolute_;
  std::vector<Stratum> shares_;
  MarginCalculator margins_;
};

}  // namespace proflens
