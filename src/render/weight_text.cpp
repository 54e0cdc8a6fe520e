#include "render/weight_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace proflens {
namespace {

std::string amount_with_suffix(double amount, std::string_view suffix) {
  std::string text = fmt::format("{:.2f}", amount);
  if (text.ends_with(".00")) text.resize(text.size() - 3);
  return text == "0" || text == "-0" ? "0" : text.append(suffix);
}

double units_per_weight(const SampleType& sample_type) {
  return std::pow(10.0, -sample_type.decimals);
}

}  // namespace

std::string format_weight(Weight weight, const SampleType& sample_type) {
  const double amount = static_cast<double>(weight) * units_per_weight(sample_type);
  if (sample_type.unit == cores_unit) return AmountFormat(sample_type, amount)(amount);
  const auto stored = find_scaled_unit(sample_type.unit);
  if (!stored) return amount_with_suffix(amount, "");
  const ScaledUnit shown = fitting_unit(stored->dimension, amount * stored->factor);
  return amount_with_suffix(amount * stored->factor / shown.factor, shown.symbol);
}

WeightFormat::WeightFormat(const SampleType& sample_type, Weight smallest, Weight total)
    : multiplier_(units_per_weight(sample_type)) {
  const auto stored = find_scaled_unit(sample_type.unit);
  if (!stored) {
    const bool is_plain =
        sample_type.unit == "count" || sample_type.unit == "sample" || sample_type.unit == "unit";
    if (!is_plain) suffix_ = printable(sample_type.unit);
    return;
  }
  multiplier_ *= stored->factor;
  const double high = std::abs(static_cast<double>(total)) * multiplier_;
  const double low = smallest == 0 ? high : std::abs(static_cast<double>(smallest)) * multiplier_;
  // Two decimals can show a hundredth, which allows a larger unit when the range is wide.
  const ScaledUnit shown = fitting_unit(stored->dimension, low * 100 < high ? low * 100 : low);
  divisor_ = shown.factor;
  suffix_ = shown.symbol;
}

std::string WeightFormat::operator()(Weight weight) const {
  return amount_with_suffix(static_cast<double>(weight) * multiplier_ / divisor_, suffix_);
}

AmountFormat::AmountFormat(const SampleType& sample_type, std::span<const double> amounts) {
  double smallest = 0;
  double largest = 0;
  bool are_whole = true;
  for (const double amount : amounts) {
    if (amount == 0 || !std::isfinite(amount)) continue;
    smallest = smallest == 0 ? std::abs(amount) : std::min(smallest, std::abs(amount));
    largest = std::max(largest, std::abs(amount));
    are_whole &= amount == std::round(amount);
  }
  const double finest = std::max(smallest, largest / 1000);
  if (sample_type.unit == cores_unit) suffix_ = " cores";
  if (const auto stored = find_scaled_unit(sample_type.unit)) {
    const ScaledUnit shown =
        fitting_unit(stored->dimension, std::min(largest, 100 * finest) * stored->factor);
    multiplier_ = stored->factor / shown.factor;
    suffix_ = shown.symbol;
  }
  if (finest == 0 || (are_whole && multiplier_ == 1)) return;
  const auto decimals_for = [&](int digits, double amount) {
    return digits - 1 - static_cast<int>(std::floor(std::log10(amount * multiplier_)));
  };
  decimals_ = std::clamp(std::max(decimals_for(3, largest), decimals_for(2, finest)), 0, 12);
}

std::string AmountFormat::operator()(double amount) const {
  if (amount == 0) return "0";
  return fmt::format("{:.{}f}{}", amount * multiplier_, decimals_, suffix_);
}

Cell weight_cell(Weight weight, const SampleType& sample_type) {
  if (sample_type.decimals == 0) return weight;
  return static_cast<double>(weight) * units_per_weight(sample_type);
}

std::string format_share(Weight part, Weight total) {
  const double share =
      total == 0 ? 0 : std::abs(static_cast<double>(part) / static_cast<double>(total)) * 100;
  if (share >= 99.95 && share <= 100.05) return "  100%";
  return share >= 1 ? fmt::format("{:5.2f}%", share) : fmt::format("{:5.2g}%", share);
}

std::string exact_decimal(Weight weight, int decimals) {
  std::string text = std::to_string(weight);
  if (decimals <= 0) return text;
  const size_t sign = weight < 0 ? 1 : 0;
  const auto fraction = static_cast<size_t>(decimals);
  if (text.size() - sign <= fraction) text.insert(sign, fraction + 1 + sign - text.size(), '0');
  return text.insert(text.size() - fraction, ".");
}

}  // namespace proflens
