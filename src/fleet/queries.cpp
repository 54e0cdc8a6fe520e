#include "fleet/queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace proflens {

extern const std::string_view fleet_views_sql;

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

}  // namespace proflens
