#include "views/diff/noise.h"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace proflens {

struct SideMoments {
  double runs = 0;
  double mean = 0;
  double squares = 0;  // of the runs' deviations from the mean
  double step = 0;     // what one sample adds to the mean
};

namespace {

SideMoments moments_of(std::span<const Reading> readings) {
  SideMoments side{.runs = static_cast<double>(readings.size()), .mean = mean_of(readings)};
  for (const auto& [value, step] : readings) {
    side.squares += (value - side.mean) * (value - side.mean);
    side.step += step / (side.runs * side.runs);
  }
  return side;
}

// The larger of the variance as measured and the variance if nothing changed. They differ when
// the periods do: then a side with no samples says little, not that the weight is exactly 0.
double sampling_variance(const SideMoments& a, const SideMoments& b) {
  const double measured = (std::abs(a.mean) * a.step) + (std::abs(b.mean) * b.step);
  const double unchanged = (std::abs(a.mean) * b.step) + (std::abs(b.mean) * a.step);
  return std::max(measured, unchanged);
}

}  // namespace

double mean_of(std::span<const Reading> readings) {
  double sum = 0;
  for (const Reading& reading : readings) sum += reading.value;
  return sum / static_cast<double>(readings.size());
}

double MarginCalculator::critical_value(double freedom, double alpha) {
  namespace math = boost::math;
  using InDoubles = math::policies::policy<math::policies::promote_double<false>>;
  // Rounded down, which errs on the wide side and lets rows share the slow quantiles.
  const auto tenths = static_cast<uint64_t>((freedom * 10) + 1e-6);
  const auto [known, is_new] = known_.try_emplace({tenths, std::bit_cast<uint64_t>(alpha)});
  if (!is_new) return known->second;
  if (tenths == 0) {
    known->second = -math::quantile(math::normal_distribution<double, InDoubles>(), alpha / 2);
  } else {
    const math::students_t_distribution<double, InDoubles> t(static_cast<double>(tenths) / 10);
    known->second = -math::quantile(t, alpha / 2);
  }
  return known->second;
}

double MarginCalculator::margin(std::span<const Reading> before, std::span<const Reading> after,
                                double alpha) {
  const SideMoments a = moments_of(before);
  const SideMoments b = moments_of(after);
  return std::max(sampling_margin(a, b, alpha), spread_margin(a, b, alpha));
}

double MarginCalculator::upper_margin(std::span<const Reading> before,
                                      std::span<const Reading> after, double alpha) {
  const SideMoments a = moments_of(before);
  const SideMoments b = moments_of(after);
  // A spread on both sides has the sampling error in it, which for a timer's total is far below
  // Poisson's. It only cannot show less than a sample.
  const bool both_vary = a.squares > 0 && b.squares > 0;
  const double least =
      both_vary ? std::max(a.step * a.runs, b.step * b.runs) : sampling_margin(a, b, 2 * alpha);
  return std::max(least, spread_margin(a, b, 2 * alpha));
}

double MarginCalculator::narrowing(double runs, double more_runs, double alpha) {
  return critical_value((2 * more_runs) - 2, alpha) / critical_value((2 * runs) - 2, alpha) *
         std::sqrt(runs / more_runs);
}

double MarginCalculator::sampling_margin(const SideMoments& a, const SideMoments& b, double alpha) {
  return critical_value(0, alpha) * std::sqrt(sampling_variance(a, b));
}

double MarginCalculator::spread_margin(const SideMoments& a, const SideMoments& b, double alpha) {
  if (a.squares + b.squares == 0) return 0;

  // Student's interval is exact for unchanged runs, and Welch's allows for unequal spreads.
  const double freedom = a.runs + b.runs - 2;
  const double pooled = (a.squares + b.squares) / freedom * ((1 / a.runs) + (1 / b.runs));
  const double margin = critical_value(freedom, alpha) * std::sqrt(pooled);
  if (a.runs < 2 || b.runs < 2) return margin;
  const double from_a = a.squares / (a.runs - 1) / a.runs;
  const double from_b = b.squares / (b.runs - 1) / b.runs;
  const double part = from_a / (from_a + from_b);
  const double welch_freedom =
      1 / ((part * part / (a.runs - 1)) + ((1 - part) * (1 - part) / (b.runs - 1)));
  return std::max(margin, critical_value(welch_freedom, alpha) * std::sqrt(from_a + from_b));
}

}  // namespace proflens
