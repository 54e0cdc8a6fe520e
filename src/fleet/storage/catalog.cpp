#include "fleet/storage/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/hash.h"

namespace proflens {
namespace {

std::vector<CatalogEntry> read_entries(Store& store, const std::vector<BatchName>& batches,
                                       const std::string& condition = "true") {
  ProfileTable table;
  TextColumn days;
  TextColumn batch_ids;
  Columns columns = fact_columns(table);
  columns.insert(columns.end(), {{"day", &days}, {"batch", &batch_ids}});
  store.read_table(batches, "profiles", columns, condition);

  std::vector<CatalogEntry> catalog;
  catalog.reserve(days.size());
  for (size_t row = 0; row < days.size(); ++row) {
    catalog.push_back({facts_at(table, row), {days[row], batch_ids[row]}, table.profile[row]});
  }
  return catalog;
}

void mark_duplicates(std::vector<CatalogEntry>& catalog) {
  std::ranges::sort(catalog, {}, [](const CatalogEntry& entry) {
    return std::tie(entry.facts.added, entry.batch.id, entry.number);
  });
  HashSet<std::string_view> seen;
  for (CatalogEntry& entry : catalog) entry.is_duplicate = !seen.insert(entry.facts.id).second;
}

}  // namespace

std::vector<CatalogEntry> read_catalog(Store& store, const std::vector<BatchName>& batches) {
  std::vector<CatalogEntry> catalog = read_entries(store, batches);
  mark_duplicates(catalog);
  return catalog;
}

std::vector<CatalogEntry> read_all_profiles(Store& store) {
  return without_duplicates(read_catalog(store, store.batches()));
}

std::vector<CatalogEntry> find_profiles(Store& store, ProfileFilter filter) {
  if (filter.has_lists()) filter.split_lists(read_all_profiles(store));
  std::vector<BatchName> within;
  std::vector<BatchName> outside;
  for (BatchName& batch : store.batches()) {
    (filter.may_match_day(batch.day) ? within : outside).push_back(std::move(batch));
  }
  // A long history is slow to read whole. Of the other days, only second copies matter here.
  std::vector<CatalogEntry> catalog = read_entries(store, within);
  if (!within.empty()) {
    const std::string is_copy =
        fmt::format("id IN (SELECT id FROM {})", store.table_source(within, "profiles"));
    std::ranges::move(read_entries(store, outside, is_copy), std::back_inserter(catalog));
  }
  mark_duplicates(catalog);
  catalog = without_duplicates(std::move(catalog));
  if (filter.unknown_label(catalog)) require_known_labels(store, filter, read_all_profiles(store));
  std::erase_if(catalog, [&](const CatalogEntry& entry) { return !filter.matches(entry.facts); });
  return catalog;
}

std::vector<CatalogEntry> require_profiles(Store& store, const ProfileFilter& filter) {
  std::vector<CatalogEntry> found = find_profiles(store, filter);
  if (!found.empty()) return found;
  throw Error::in_file(store.path(), filter.explain_no_match(read_all_profiles(store)));
}

void require_known_labels(const Store& store, const ProfileFilter& filter,
                          const std::vector<CatalogEntry>& all) {
  if (const auto complaint = filter.unknown_label(all)) {
    throw Error::in_file(store.path(), *complaint);
  }
}

bool has_label(const std::vector<CatalogEntry>& entries, const std::string& key) {
  return key == "day" || key == "week" ||
         std::ranges::any_of(
             entries, [&](const CatalogEntry& entry) { return entry.facts.labels.contains(key); });
}

std::vector<CatalogEntry> without_duplicates(std::vector<CatalogEntry> catalog) {
  std::erase_if(catalog, [](const CatalogEntry& entry) { return entry.is_duplicate; });
  return catalog;
}

bool has_scaled_profile(const std::vector<CatalogEntry>& entries) {
  return std::ranges::any_of(
      entries, [](const CatalogEntry& entry) { return entry.facts.scale != ProfileFacts{}.scale; });
}

std::vector<BatchChoice> group_by_batch(const std::vector<CatalogEntry>& entries) {
  std::vector<BatchChoice> groups;
  std::map<BatchName, size_t> group_of;
  for (const CatalogEntry& entry : entries) {
    const auto [found, is_new] = group_of.try_emplace(entry.batch, groups.size());
    if (is_new) groups.push_back({entry.batch});
    groups[found->second].profiles.push_back(entry.number);
  }
  return groups;
}

}  // namespace proflens
