#include "fleet/profile_facts.h"

#include <fmt/core.h>

#include "base/error.h"

namespace proflens {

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
