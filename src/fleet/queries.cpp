#include "fleet/queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace proflens {

extern const std::string_view fleet_views_sql;
extern const std::string_view fleet_trend_sql;

namespace {

std::vector<std::string> first_column(const Table& table) {
  std::vector<std::string> texts;
  texts.reserve(table.rows.size());
  for (const auto& row : table.rows) texts.push_back(std::get<std::string>(row.front()));
  return texts;
}

void require_function(Store& store, const std::string& function) {
  const SqlParameters name{{"name", function}};
  Database& database = store.database();
  if (!database.query("FROM functions WHERE name = $name LIMIT 1", name).rows.empty()) return;
  const std::vector<std::string> similar = first_column(database.query(R"(
      SELECT name FROM (SELECT DISTINCT name FROM functions)
      WHERE contains(lower(name), lower($name::TEXT)) OR jaro_winkler_similarity(name, $name::TEXT) > 0.9
      ORDER BY length(name), name LIMIT 8)",
                                                                       name));
  throw Error::in_file(
      store.path(), fmt::format("no function is named '{}'{}{}", function,
                                similar.empty() ? "" : "; there are ", fmt::join(similar, ", ")));
}

void require_label(const Store& store, const std::vector<CatalogEntry>& profiles,
                   const std::string& key) {
  const auto has_it = [&](const CatalogEntry& entry) { return entry.facts.labels.contains(key); };
  if (std::ranges::any_of(profiles, has_it)) return;
  throw Error::in_file(store.path(), unknown_key_message(profiles, key));
}

}  // namespace

void create_views(Store& store, const std::vector<CatalogEntry>& profiles,
                  const SeriesChoice& choice) {
  store.database().prepare_for_large_queries(store.jobs());
  TextColumn batch_ids;
  IdColumn numbers;
  for (const CatalogEntry& entry : profiles) {
    batch_ids.push_back(entry.batch.id);
    numbers.push_back(entry.number);
  }
  store.database().write("CREATE TABLE chosen_profiles AS FROM {}",
                         {{"batch", &batch_ids}, {"profile", &numbers}});
  const std::vector<BatchChoice> groups = group_by_batch(profiles);
  ChosenSeries series = choose_series(store, profiles, choice);
  store.database().write(
      "CREATE TABLE chosen_series AS FROM {}",
      {{"batch", &series.batch}, {"series", &series.series}, {"measure", &series.sample_type}});
  std::vector<BatchName> batches(groups.size());
  std::ranges::transform(groups, batches.begin(), &BatchChoice::batch);
  for (const BatchName& batch : batches) store.require_files(batch);
  BatchTables schema;
  for (const auto& [table, columns] : schema.all()) {
    store.database().run(
        fmt::format("CREATE VIEW stored_{} AS FROM {}", table, store.table_source(batches, table)));
  }
  store.database().run(std::string(fleet_views_sql));
}

Table list_profiles(Store& store, const ProfileFilter& filter, const SeriesChoice& choice) {
  const StoreLock lock = store.lock_for_reading();
  const std::vector<CatalogEntry> profiles = find_profiles(store, filter);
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

Table function_trend(Store& store, const std::vector<CatalogEntry>& profiles,
                     const std::string& function, const std::string& label) {
  require_function(store, function);
  if (!label.empty()) require_label(store, profiles, label);
  Table table =
      store.database().query(std::string(fleet_trend_sql), {{"function", function}, {"by", label}});
  table.columns[0] = label.empty() ? Column{"day", "day"} : Column{"label", label};
  for (size_t column = 0; column < table.columns.size(); ++column) {
    std::string& heading = table.columns[column].heading;
    if (column == 0 || !heading.ends_with("_percent")) continue;
    heading.replace(heading.rfind('_'), std::string::npos, "%");
    for (auto& row : table.rows) {
      const auto* whole = std::get_if<int64_t>(&row[column]);
      row[column] = Percent{whole ? static_cast<double>(*whole) : std::get<double>(row[column])};
    }
  }
  return table;
}

}  // namespace proflens
