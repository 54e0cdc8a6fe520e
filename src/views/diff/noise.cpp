#include "views/diff/noise.h"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace proflens {

// Of the difference between the sides.
struct Variances {
  double sampling = 0;
  double sampling_without_spread = 0;  // of the strata whose runs do not vary on both sides
  double largest_sample = 0;           // of the others
  // Student's is exact for unchanged runs, and Welch's allows for unequal spreads.
  VarianceSum student;
  VarianceSum welch;
};

namespace {

struct SideMoments {
  double runs = 0;
  double mean = 0;
  double squares = 0;  // of the runs' deviations from the mean
  double step = 0;     // what one sample adds to the mean
};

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

void add_spread(const SideMoments& a, const SideMoments& b, Variances& variances) {
  double freedom = 0;
  double inverse_runs = 0;
  for (const double runs : {a.runs, b.runs}) {
    if (runs == 0) continue;
    freedom += runs - 1;
    inverse_runs += 1 / runs;
  }
  const double pooled =
      freedom > 0 ? (a.squares + b.squares) / freedom * inverse_runs : sampling_variance(a, b);
  variances.student.add(pooled, freedom);
  if (a.runs < 2 || b.runs < 2) return variances.welch.add(pooled, freedom);
  for (const SideMoments& side : {a, b})
    variances.welch.add(side.squares / (side.runs - 1) / side.runs, side.runs - 1);
}

Variances variances_of(std::span<const Stratum> strata) {
  Variances variances;
  for (const auto& [before, after] : strata) {
    const SideMoments a = moments_of(before);
    const SideMoments b = moments_of(after);
    add_spread(a, b, variances);
    variances.sampling += sampling_variance(a, b);
    if (a.squares > 0 && b.squares > 0) {
      variances.largest_sample =
          std::max({variances.largest_sample, a.step * a.runs, b.step * b.runs});
    } else {
      variances.sampling_without_spread += sampling_variance(a, b);
    }
  }
  return variances;
}

}  // namespace

double mean_of(std::span<const Reading> readings) {
  double sum = 0;
  for (const Reading& reading : readings) sum += reading.value;
  return readings.empty() ? 0 : sum / static_cast<double>(readings.size());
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

double MarginCalculator::wider_margin(double sampling, const Variances& variances, double alpha) {
  double margin = critical_value(0, alpha) * std::sqrt(sampling);
  for (const VarianceSum& spread : {variances.student, variances.welch})
    margin =
        std::max(margin, critical_value(spread.freedom(), alpha) * std::sqrt(spread.variance()));
  return margin;
}

double MarginCalculator::margin(std::span<const Stratum> strata, double alpha) {
  const Variances variances = variances_of(strata);
  return wider_margin(variances.sampling, variances, alpha);
}

// A spread on both sides has the sampling error in it, which for a timer's total is far below
// Poisson's. It only cannot show less than a sample.
double MarginCalculator::upper_margin(std::span<const Stratum> strata, double alpha) {
  const Variances variances = variances_of(strata);
  return std::max(variances.largest_sample,
                  wider_margin(variances.sampling_without_spread, variances, 2 * alpha));
}

double MarginCalculator::narrowing(double runs, double more_runs, double alpha) {
  return critical_value((2 * more_runs) - 2, alpha) / critical_value((2 * runs) - 2, alpha) *
         std::sqrt(runs / more_runs);
}

}  // namespace proflens
