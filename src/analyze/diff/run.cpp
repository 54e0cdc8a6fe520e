#include "analyze/diff/run.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace proflens {
namespace {

// Counts of samples hardly ever share so large a factor.
constexpr Weight suspicious_common_factor = 1000;

}  // namespace

double assume_period(const Summary& summary, Diagnostics& diagnostics) {
  if (summary.period > 1) return 1;
  uint64_t factor = 0;
  for (const SummaryEntry& entry : summary.entries) {
    for (const Weight weight : {entry.self, entry.inclusive}) {
      const auto bits = static_cast<uint64_t>(weight);
      factor = std::gcd(factor, weight < 0 ? 0 - bits : bits);
    }
  }
  const Measure& measure = summary.measure;
  const double step = static_cast<double>(factor) / std::pow(10.0, measure.decimals);
  if (measure.unit != "count" && factor > 0) {
    diagnostics.note(fmt::format(
        "{} has no counts of samples; taking {} {}, which divides all its weights, as one sample "
        "(set with --period)",
        summary.file, step, measure.unit));
    return step;
  }
  if (step >= suspicious_common_factor && factor < static_cast<uint64_t>(summary.total)) {
    diagnostics.warn(fmt::format(
        "{}: taking each count as one sample, but all are multiples of {}; if that is the period, "
        "give --period {}, or the sampling error is far too small",
        summary.file, step, step));
  } else if (measure.name != "samples") {
    diagnostics.warn(fmt::format(
        "{} has no counts of samples; taking each count as one sample, which makes the sampling "
        "error far too small if a sample stands for many events (set with --period)",
        summary.file));
  }
  return 1;
}

}  // namespace proflens
