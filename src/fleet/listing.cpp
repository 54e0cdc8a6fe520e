#include "fleet/listing.h"

#include <algorithm>

#include "fleet/queries.h"
#include "render/json.h"
#include "render/weight_text.h"
#include "views/costs/label_values.h"

namespace proflens {
namespace {

enum ListColumn : uint8_t {
  id_column,
  recorded_column,
  scale_column,
  weight_column,
  unit_column,
  event_column,
  labels_column
};

Table profile_table(Store& store, const std::vector<CatalogEntry>& profiles,
                    const SeriesChoice& choice) {
  if (profiles.empty()) {
    return store.database().query(
        "FROM (VALUES (0, 0, 0, 0, 0, 0, 0, 0)) "
        "t(id, recorded, scale, weight, unit, event, labels, source) LIMIT 0");
  }
  create_views(store, profiles, choice);
  return store.database().query(R"(
      SELECT id, strftime(recorded, '%Y-%m-%dT%H:%M:%SZ') AS recorded, scale, weight, unit, event,
             coalesce(list_aggregate(list_transform(map_entries(labels), lambda l: l.key || '=' || l.value),
                                     'string_agg', ','), '') AS labels, source
      FROM profiles
      JOIN (SELECT id, unit, event, sum(total) AS weight FROM series GROUP BY ALL) USING (id)
      ORDER BY profiles.recorded, added, id)");
}

// Weights get their units, and an event that all rows have is said once.
void write_profiles_for_reading(Output& out, Table table) {
  const auto text_in = [](const Cell& cell) { return std::get<std::string>(cell); };
  std::map<std::string, std::vector<double>> by_unit;
  HashSet<std::string> events;
  for (const auto& row : table.rows) {
    by_unit[text_in(row[unit_column])].push_back(number_in(row[weight_column]));
    events.insert(text_in(row[event_column]));
  }
  std::map<std::string, AmountFormat> formats;
  for (const auto& [unit, weights] : by_unit)
    formats.try_emplace(unit, SampleType{.unit = unit}, weights);
  for (auto& row : table.rows)
    row[weight_column] = formats.at(text_in(row[unit_column]))(number_in(row[weight_column]));
  table.columns[unit_column].heading.clear();
  if (events.size() == 1) {
    table.columns[event_column].heading.clear();
    if (!events.begin()->empty()) table.columns[weight_column].heading = *events.begin();
  }
  align_right(table, weight_column);
  write_reading_table(out, std::move(table));
}

void write_profiles_as_json(Output& out, const Table& table,
                            const std::vector<CatalogEntry>& profiles) {
  HashMap<std::string_view, const ProfileLabels*> labels;
  for (const CatalogEntry& entry : profiles) labels[entry.facts.id] = &entry.facts.labels;
  out.write("[");
  for (const auto& row : table.rows) {
    out.write(&row == table.rows.data() ? "\n{" : ",\n{");
    for (size_t at = 0; at < row.size(); ++at)
      out.print("\"{}\":{},", table.columns[at].key, json_value(row[at]));
    out.print("\"label\":{}}}", json_text(Json(*labels.at(std::get<std::string>(row[id_column])))));
  }
  out.write("\n]\n");
}

}  // namespace

void write_profile_list(Output& out, Store& store, const ProfileFilter& filter,
                        const SeriesChoice& choice, TableFormat format) {
  const StoreLock lock = store.lock_for_reading();
  const std::vector<CatalogEntry> profiles = find_profiles(store, filter);
  Table table = profile_table(store, profiles, choice);
  if (format == TableFormat::json) {
    write_profiles_as_json(out, table, profiles);
  } else if (format == TableFormat::text && !profiles.empty()) {
    write_profiles_for_reading(out, std::move(table));
  } else {
    write_table(out, table, format);
  }
}

Table label_table(Store& store, const ProfileFilter& filter, const std::vector<std::string>& keys) {
  struct LabelUse {
    std::string key;
    std::string value;
    size_t profiles = 0;
    Timestamp first{};
    Timestamp last{};
  };
  const StoreLock lock = store.lock_for_reading();
  const std::vector<CatalogEntry> profiles = require_profiles(store, filter);
  for (const std::string& key : keys) {
    if (!has_label(profiles, key))
      throw Error::in_file(store.path(), unknown_key_message(profiles, key));
  }
  std::map<std::pair<std::string, std::string>, LabelUse> by_label;
  for (const CatalogEntry& entry : profiles) {
    const Timestamp time = entry.facts.recorded;
    for (const auto& [key, value] :
         keys.empty() ? entry.facts.labels : labels_with_times(entry.facts)) {
      if (!keys.empty() && std::ranges::count(keys, key) == 0) continue;
      LabelUse& use =
          by_label.try_emplace({key, value}, LabelUse{key, value, 0, time, time}).first->second;
      ++use.profiles;
      use.first = std::min(use.first, time);
      use.last = std::max(use.last, time);
    }
  }
  std::vector<LabelUse> uses;
  uses.reserve(by_label.size());
  for (auto& [label, use] : by_label) uses.push_back(std::move(use));
  std::ranges::sort(uses, [](const LabelUse& a, const LabelUse& b) {
    return a.key != b.key ? a.key < b.key : is_before_in_natural_order(a.value, b.value);
  });
  return labelled_table(uses, [](const LabelUse& use) -> LabelledRow {
    return {{"key", "key", use.key},
            {"value", "value", use.value},
            {"profiles", "profiles", count_cell(use.profiles)},
            {"first_day", "from", day_text(use.first)},
            {"last_day", "to", day_text(use.last)}};
  });
}

}  // namespace proflens
