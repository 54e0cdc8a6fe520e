#include "views/diff/change_meter.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "model/sample_type.h"

namespace proflens {
namespace {

// What a run's weights are multiplied by to compare with the first run's.
double weight_factor(const ProfiledRun& run, const ProfiledRun& first, bool same_unit) {
  const FlatProfile& weights = run.weights;
  const auto unit = find_scaled_unit(weights.sample_type.unit);
  // Listings that count samples may have taken them at different rates.
  const double rate = static_cast<double>(std::max<int64_t>(weights.period, 1)) /
                      static_cast<double>(std::max<int64_t>(first.weights.period, 1));
  return (unit && !same_unit ? unit->factor : 1) * rate /
         std::pow(10.0, weights.sample_type.decimals) / run.work.value_or(1);
}

bool varies(const Stratum& stratum) { return stratum[0].size() > 1 || stratum[1].size() > 1; }

}  // namespace

double ProfiledRun::mean_period() const {
  if (!samples) return period * std::pow(10.0, weights.sample_type.decimals);
  if (samples->total <= 0) return 0;
  return static_cast<double>(weights.total) / static_cast<double>(samples->total);
}

ChangeMeter::ChangeMeter(const RunList& runs, size_t runs_before, bool same_unit) {
  std::map<std::string_view, size_t> strata;
  for (const ProfiledRun* run : runs) {
    const size_t stratum = strata.try_emplace(run->stratum, strata.size()).first->second;
    const size_t side = scales_.size() < runs_before ? 0 : 1;
    absolute_.resize(strata.size());
    scales_.push_back({.stratum = stratum,
                       .side = side,
                       .place = absolute_[stratum][side].size(),
                       .factor = weight_factor(*run, *runs.front(), same_unit),
                       .total = run->weights.total,
                       .period = run->mean_period(),
                       .lost = run->lost_weight()});
    absolute_[stratum][side].emplace_back();
  }
  shares_ = absolute_;

  set_totals();
  const Change total = means_of(absolute_);
  for (RunScale& scale : scales_) {
    const Stratum& stratum = absolute_[scale.stratum];
    const double of_side = scale.side == 0 ? total.before : total.after;
    if (of_side > 0) scale.stratum_share = mean_of(stratum[scale.side]) / of_side;
    knows_noise_ &= varies(stratum) || scale.period > 0;
  }
}

bool ChangeMeter::has_spread() const { return std::ranges::any_of(absolute_, varies); }

double ChangeMeter::part_of_side(size_t run, bool of_shares) const {
  const RunScale& scale = scales_[run];
  const double factor =
      of_shares ? scale.stratum_share / static_cast<double>(std::max<Weight>(scale.total, 1))
                : scale.factor;
  return factor / static_cast<double>(absolute_[scale.stratum][scale.side].size());
}

const Reading& ChangeMeter::reading(size_t run) const {
  const RunScale& scale = scales_[run];
  return absolute_[scale.stratum][scale.side][scale.place];
}

double ChangeMeter::rest_of_side(size_t run) const {
  const RunScale& scale = scales_[run];
  const Change all = means_of(absolute_);
  return (scale.side == 0 ? all.before : all.after) - mean_of(absolute_[scale.stratum][scale.side]);
}

void ChangeMeter::set(size_t run, Weight weight, Weight samples) {
  const RunScale& scale = scales_[run];
  const auto value = static_cast<double>(weight);
  const double period = samples > 0 ? std::abs(value) / static_cast<double>(samples) : scale.period;
  const auto total = static_cast<double>(std::max<Weight>(scale.total, 1));
  const double share = value / total;
  absolute_[scale.stratum][scale.side][scale.place] = {value * scale.factor, period * scale.factor};
  // A share's samples are binomial: it cannot vary without the rest.
  shares_[scale.stratum][scale.side][scale.place] = {
      share * scale.stratum_share,
      period / total * std::clamp(1 - share, 0.0, 1.0) * scale.stratum_share};
}

void ChangeMeter::set_totals() {
  for (size_t run = 0; run < scales_.size(); ++run) set(run, scales_[run].total, 0);
}

void ChangeMeter::set_lost() {
  for (const RunScale& scale : scales_)
    absolute_[scale.stratum][scale.side][scale.place] = {scale.lost * scale.factor, 0};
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
  return margins_.upper_margin(of_shares ? shares_ : absolute_, alpha);
}

Change ChangeMeter::means_of(std::span<const Stratum> strata) {
  Change sums;
  for (const auto& [before, after] : strata) {
    sums.before += mean_of(before);
    sums.after += mean_of(after);
  }
  return sums;
}

double ChangeMeter::margin_of(std::span<const Stratum> strata, double alpha) {
  return knows_noise_ ? margins_.margin(strata, alpha) : unknown_margin;
}

}  // namespace proflens
