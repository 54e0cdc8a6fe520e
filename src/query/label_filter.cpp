#include "query/label_filter.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/text.h"
#include "model/sample_type.h"
#include "query/pattern.h"

namespace proflens {
namespace {

struct LabelAmount {
  long double value = 0;  // in nanoseconds or bytes, if it has a dimension
  std::optional<Dimension> dimension;
};

LabelAmount label_amount(int64_t number, std::string_view unit_name) {
  const auto value = static_cast<long double>(number);
  const auto unit = find_scaled_unit(unit_name);
  if (!unit) return {value};
  return {value * unit->factor, unit->dimension};
}

std::optional<LabelAmount> parse_label_amount(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const size_t digits = std::min(text.find_first_not_of("-0123456789"), text.size());
  const auto number = parse_integer<int64_t>(text.substr(0, digits));
  const std::string_view unit = text.substr(digits);
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  if (!number || !std::ranges::all_of(unit, is_letter)) return std::nullopt;
  return label_amount(*number, unit);
}

struct LabelRange {
  long double low = -std::numeric_limits<long double>::infinity();
  long double high = std::numeric_limits<long double>::infinity();
  std::optional<Dimension> dimension;
};

std::optional<LabelRange> parse_label_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ':');
  const auto low = parse_label_amount(ends.front());
  const auto high = parse_label_amount(ends.back());
  if (ends.size() > 2 || (!low && !high) || (!low && !ends.front().empty()) ||
      (!high && !ends.back().empty()) || (low && high && low->dimension != high->dimension)) {
    return std::nullopt;
  }
  LabelRange range{.dimension = low ? low->dimension : high->dimension};
  if (low) range.low = low->value;
  if (high) range.high = high->value;
  return range;
}

class LabelCondition {
 public:
  explicit LabelCondition(std::string_view text) {
    if (const size_t sign = text.find('='); sign != std::string_view::npos) {
      key_ = text.substr(0, sign);
      text.remove_prefix(sign + 1);
    }
    value_ = text;
    range_ = parse_label_range(text);
    if (range_) return;
    for (const std::string_view expression : split(text, ',')) patterns_.emplace_back(expression);
  }

  bool holds(const std::vector<Label>& labels, const StringPool& strings) const {
    const auto any_label = [&](const auto& accepts) {
      return std::ranges::any_of(labels, [&](const Label& label) {
        return (key_.empty() || strings[label.key] == key_) && accepts(label);
      });
    };
    if (range_) return any_label([&](const Label& label) { return in_range(label, strings); });
    const auto is_met = [&](const FilterPattern& pattern) {
      return any_label([&](const Label& label) {
        if (label.text == StringId{}) return false;
        const std::string prefix = key_.empty() ? std::string(strings[label.key]) + ':' : "";
        return pattern.found_in(prefix + std::string(strings[label.text]));
      });
    };
    return key_.empty() ? std::ranges::all_of(patterns_, is_met)
                        : std::ranges::any_of(patterns_, is_met);
  }

 private:
  bool in_range(const Label& label, const StringPool& strings) const {
    // Go's labels are all text, so "worker=3" should find the text "3" too.
    if (label.text != StringId{}) return !key_.empty() && strings[label.text] == value_;
    std::string_view unit = strings[label.unit == StringId{} ? label.key : label.unit];
    if (unit == "request" || unit == "alignment") unit = "bytes";  // as profile.proto says
    const LabelAmount amount = label_amount(label.number, unit);
    return (!range_->dimension || amount.dimension == range_->dimension) &&
           amount.value >= range_->low && amount.value <= range_->high;
  }

  std::string_view key_;
  std::string_view value_;
  std::optional<LabelRange> range_;
  std::vector<FilterPattern> patterns_;
};

}  // namespace

void check_label_condition(std::string_view condition) { const LabelCondition parsed(condition); }

IdVector<LabelSetId, uint8_t> match_label_sets(const Profile& profile, std::string_view condition) {
  const LabelCondition parsed(condition);
  IdVector<LabelSetId, uint8_t> matches;
  for (const auto& labels : profile.label_sets) {
    matches.add(parsed.holds(labels, profile.strings) ? 1 : 0);
  }
  return matches;
}

}  // namespace proflens
