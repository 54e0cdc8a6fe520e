#include "analyze/diff/sample_period.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace proflens {
namespace {

// Whether counts of samples would hardly all be multiples of `factor` by chance or by rounding.
bool is_period(uint64_t factor, std::vector<uint64_t> sorted) {
  constexpr uint64_t shortest_clock_period = 100'000;  // in nanoseconds: 10 kHz
  const size_t distinct = std::unique(sorted.begin(), sorted.end()) - sorted.begin();
  if (distinct >= 2 && factor >= shortest_clock_period) return true;
  return distinct >= 6 && std::pow(factor, distinct - 1) >= 1e6;
}

// Many stacks always include rare ones, and a million samples in a typical one would take hours.
bool could_count_samples(const std::vector<uint64_t>& sorted, uint64_t step) {
  const size_t stacks = sorted.size();
  if (stacks >= 50 && sorted[stacks / 4] / step >= 1000) return false;
  return sorted[stacks / 2] / step < 1'000'000;
}

}  // namespace

double infer_period(const std::string& file, const Measure& measure,
                    std::span<const Weight> weights, Diagnostics& diagnostics) {
  std::vector<uint64_t> sizes;
  uint64_t factor = 0;
  for (const Weight weight : weights) {
    const auto bits = static_cast<uint64_t>(weight);
    if (weight != 0) factor = std::gcd(factor, sizes.emplace_back(weight < 0 ? 0 - bits : bits));
  }
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);

  const bool is_count = measure.unit == "count";
  const bool by_factor = !is_count || is_period(factor, sizes);
  const bool says_samples = measure.name == "samples" && measure.decimals == 0;
  if (!(by_factor || says_samples) || !could_count_samples(sizes, by_factor ? factor : 1)) {
    diagnostics.note(fmt::format(
        "{}: its weights do not tell how many samples they stand for, so its sampling error is "
        "unknown (set with --period)",
        file));
    return 0;
  }
  if (!by_factor) return 1;
  const double period = static_cast<double>(factor) / std::pow(10.0, measure.decimals);
  diagnostics.note(fmt::format(
      "{} has no counts of samples; taking {}{}, which divides all its weights, as one sample "
      "(set with --period)",
      file, period, is_count ? "" : ' ' + measure.unit));
  return period;
}

}  // namespace proflens
