#include "views/diff/change_meter.h"

#include <algorithm>
#include <cmath>

#include "model/sample_type.h"

namespace proflens {

double ProfiledRun::mean_period() const {
  if (!samples) return period * std::pow(10.0, weights.sample_type.decimals);
  if (samples->total <= 0) return 0;
  return static_cast<double>(weights.total) / static_cast<double>(samples->total);
}

double weight_factor(const ProfiledRun& run, const ProfiledRun& first, bool same_unit) {
  const FlatProfile& weights = run.weights;
  const auto unit = find_scaled_unit(weights.sample_type.unit);
  // Listings that count samples may have taken them at different rates.
  const double rate = static_cast<double>(std::max<int64_t>(weights.period, 1)) /
                      static_cast<double>(std::max<int64_t>(first.weights.period, 1));
  return (unit && !same_unit ? unit->factor : 1) * rate /
         std::pow(10.0, weights.sample_type.decimals) / run.work.value_or(1);
}

ChangeMeter::ChangeMeter(const RunList& runs, size_t runs_before, bool same_unit)
    : runs_before_(runs_before),
      knows_noise_(runs.size() > 2 ||
                   std::ranges::all_of(runs, [](auto* run) { return run->mean_period() > 0; })),
      absolute_(runs.size()),
      shares_(runs.size()) {
  for (const ProfiledRun* run : runs) {
    scales_.push_back({.factor = weight_factor(*run, *runs.front(), same_unit),
                       .total = run->weights.total,
                       .period = run->mean_period(),
                       .lost = run->lost_weight()});
  }
}

void ChangeMeter::set(size_t run, Weight weight, Weight samples) {
  const RunScale& scale = scales_[run];
  const auto value = static_cast<double>(weight);
  const double period = samples > 0 ? std::abs(value) / static_cast<double>(samples) : scale.period;
  const auto total = static_cast<double>(std::max<Weight>(scale.total, 1));
  const double share = value / total;
  absolute_[run] = {value * scale.factor, period * scale.factor};
  // A share's samples are binomial: it cannot vary without the rest.
  shares_[run] = {share, period / total * std::clamp(1 - share, 0.0, 1.0)};
}

void ChangeMeter::set_totals() {
  for (size_t run = 0; run < scales_.size(); ++run) set(run, scales_[run].total, 0);
}

void ChangeMeter::set_lost() {
  for (size_t run = 0; run < scales_.size(); ++run) {
    absolute_[run] = {scales_[run].lost * scales_[run].factor, 0};
  }
}

WeightChange ChangeMeter::change(double alpha) {
  Change share = means_of(shares_);
  share.margin = margin_of(shares_, alpha);
  return {absolute_change(alpha), share};
}

Change ChangeMeter::absolute_change(double alpha) {
  Change change = means_of(absolute_);
  change.margin = margin_of(absolute_, alpha);
  return change;
}

double ChangeMeter::ceiling(double alpha) {
  return means_of(absolute_).delta() + upper_margin(alpha, false);
}

double ChangeMeter::upper_margin(double alpha, bool of_shares) {
  if (!knows_noise_) return unknown_margin;
  const std::span<const Reading> all = of_shares ? shares_ : absolute_;
  return margins_.upper_margin(all.first(runs_before_), all.subspan(runs_before_), alpha);
}

Change ChangeMeter::means_of(std::span<const Reading> readings) const {
  return {mean_of(readings.first(runs_before_)), mean_of(readings.subspan(runs_before_))};
}

double ChangeMeter::margin_of(std::span<const Reading> readings, double alpha) {
  if (!knows_noise_) return unknown_margin;
  return margins_.margin(readings.first(runs_before_), readings.subspan(runs_before_), alpha);
}

}  // namespace proflens
