#include "fleet/queries.h"

#include <fmt/core.h>

#include "base/error.h"

namespace proflens {

extern const std::string_view fleet_views_sql;
extern const std::string_view fleet_trend_sql;

namespace {

// The first column of a result, joined by commas.
std::string listed(const Table& table) {
  std::string text;
  for (const auto& row : table.rows) {
    text += (text.empty() ? "" : ", ") + std::get<std::string>(row.front());
  }
  return text;
}

void choose_series(Store& store, const SeriesChoice& choice) {
  Database& database = store.database();
  const std::string candidates =
      "FROM stored_series SEMI JOIN chosen_profiles USING (batch, profile)";
  database.run("CREATE TABLE chosen_series (batch TEXT, series INTEGER)");
  const Table inserted =
      database.query("INSERT INTO chosen_series SELECT batch, series " + candidates + R"(
       WHERE CASE $event::TEXT WHEN '' THEN is_default_event
             ELSE $event::TEXT IN (event, event_family, split_part(event_family, ':', 1)) END
         AND CASE $measure::TEXT WHEN '' THEN is_default_measure
             ELSE $measure::TEXT IN (measure, position::TEXT) END)",
                     {{"event", choice.event}, {"measure", choice.sample_index}});
  if (std::get<int64_t>(inserted.rows[0][0]) > 0) return;
  const auto known = [&](std::string_view column) {
    return listed(
        database.query(fmt::format("SELECT DISTINCT {} {} ORDER BY 1", column, candidates)));
  };
  throw Error::in_file(store.path(),
                       fmt::format("no profile has that event and sample type; the events are {}, "
                                   "and the sample types {}",
                                   known("event_family"), known("measure")));
}

void require_function(Store& store, const std::string& function) {
  const SqlParameters name{{"name", function}};
  Database& database = store.database();
  if (!database.query("FROM functions WHERE name = $name LIMIT 1", name).rows.empty()) return;
  const std::string similar = listed(database.query(R"(
      SELECT name FROM (SELECT DISTINCT name FROM functions)
      WHERE contains(lower(name), lower($name::TEXT)) OR jaro_winkler_similarity(name, $name::TEXT) > 0.9
      ORDER BY length(name), name LIMIT 8)",
                                                    name));
  throw Error::in_file(store.path(), fmt::format("no function is named '{}'{}{}", function,
                                                 similar.empty() ? "" : "; there are ", similar));
}

void require_label(Store& store, const std::string& label) {
  const Table keys =
      store.database().query("SELECT DISTINCT unnest(map_keys(labels)) FROM profiles ORDER BY 1");
  for (const auto& row : keys.rows) {
    if (std::get<std::string>(row.front()) == label) return;
  }
  throw Error::in_file(store.path(), fmt::format("no profile has the label {} (there are: {})",
                                                 label, listed(keys)));
}

}  // namespace

void create_views(Store& store, const std::vector<CatalogEntry>& profiles,
                  const SeriesChoice& choice) {
  store.database().run(fmt::format("SET threads = {}", store.jobs()));
  TextColumn batch_ids;
  IdColumn numbers;
  for (const CatalogEntry& entry : profiles) {
    batch_ids.push_back(entry.batch.id);
    numbers.push_back(entry.number);
  }
  store.database().write("CREATE TABLE chosen_profiles AS FROM {}",
                         {{"batch", &batch_ids}, {"profile", &numbers}});
  std::vector<BatchName> batches;
  for (const BatchChoice& group : group_by_batch(profiles)) batches.push_back(group.batch);
  BatchTables schema;
  for (const auto& [table, columns] : schema.all()) {
    store.database().run(
        fmt::format("CREATE VIEW stored_{} AS FROM {}", table, store.table_source(batches, table)));
  }
  choose_series(store, choice);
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
             coalesce(list_aggregate(list_transform(map_entries(labels), l -> l.key || '=' || l.value),
                                     'string_agg', ','), '') AS labels, source
      FROM profiles
      JOIN (SELECT id, unit, event, sum(total) AS weight FROM series GROUP BY ALL) USING (id)
      ORDER BY profiles.recorded, added, id)");
}

Table function_trend(Store& store, const std::string& function, const std::string& label) {
  require_function(store, function);
  if (!label.empty()) require_label(store, label);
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
