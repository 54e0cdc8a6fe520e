#include "fleet/storage/profile_facts.h"

#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "fleet/storage/calendar.h"

namespace proflens {

void StatedFacts::add_label(std::string_view key_and_value) {
  const std::string text(key_and_value);
  const size_t equals = text.find('=');
  const std::string_view key = trim(key_and_value.substr(0, equals));
  if (equals == std::string::npos || key.empty() || key.ends_with('!')) {
    throw UsageError("'" + text + "' is not KEY=VALUE");
  }
  if (key == "day") throw UsageError("'day' is taken: the time of recording sets it");
  const std::string_view value = trim(key_and_value.substr(equals + 1));
  if (value.empty()) throw UsageError("'" + text + "' has no value");
  if (!labels.emplace(as_utf8(key), as_utf8(value)).second) {
    throw UsageError("'" + std::string(key) + "' is given twice");
  }
}

void StatedFacts::set_scale(std::string_view text) {
  const double thousandths = parse_decimal(text).value_or(0) * 1000;
  const double whole = std::round(thousandths);
  if (whole < 1 || whole >= 1e12 || std::abs(thousandths - whole) > 1e-3) {
    throw UsageError("'" + std::string(text) +
                     "' is not from 0.001 to 999999999, with at most three decimals");
  }
  scale = Thousandths{static_cast<int64_t>(whole)};
}

void StatedFacts::set_duration(std::string_view seconds) {
  const double number = parse_decimal(seconds).value_or(0);
  if (number < 1e-6 || number > 1e9)
    throw UsageError("'" + std::string(seconds) + "' is not a number of seconds above 0");
  duration_ns = std::llround(number * 1e9);
}

ProfileLabels labels_with_times(const ProfileFacts& facts) {
  ProfileLabels labels = facts.labels;
  labels.emplace("day", day_text(facts.recorded));
  labels.emplace("week", week_text(facts.recorded));
  return labels;
}

std::string label_of(const ProfileFacts& facts, const std::string& key) {
  if (const auto label = facts.labels.find(key); label != facts.labels.end()) return label->second;
  if (key == "day") return day_text(facts.recorded);
  return key == "week" ? week_text(facts.recorded) : "";
}

std::string labels_text(const ProfileLabels& labels) {
  std::string text;
  for (const auto& [key, value] : labels) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", key, value);
  }
  return text;
}

ProfileFacts facts_at(const ProfileTable& table, size_t row) {
  ProfileFacts facts{table.id[row],       table.source[row], table.format[row],
                     table.recorded[row], table.added[row],  table.scale[row]};
  const auto keys = table.label_keys[row];
  const auto values = table.label_values[row];
  if (keys.size() != values.size()) throw Error("a profile's label has no value");
  for (size_t at = 0; at < keys.size(); ++at) facts.labels.emplace(keys[at], values[at]);
  return facts;
}

void append_facts(const ProfileFacts& facts, ProfileTable& table) {
  table.profile.push_back(static_cast<int32_t>(table.profile.size()));
  table.id.push_back(facts.id);
  table.source.push_back(facts.source);
  table.format.push_back(facts.format);
  table.recorded.push_back(facts.recorded);
  table.added.push_back(facts.added);
  table.scale.push_back(facts.scale);
  for (const auto& [key, value] : facts.labels) {
    table.label_keys.items.push_back(key);
    table.label_values.items.push_back(value);
  }
  table.label_keys.close();
  table.label_values.close();
}

Columns fact_columns(ProfileTable& table) {
  Columns columns = table.columns();
  while (columns.back().name != "label_values") columns.pop_back();
  return columns;
}

}  // namespace proflens
