#include "fleet/catalog.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/hash.h"

namespace proflens {

std::vector<CatalogEntry> read_catalog(Store& store, const std::vector<BatchName>& batches) {
  ProfileTable table;
  TextColumn days;
  TextColumn batch_ids;
  Columns columns = fact_columns(table);
  columns.insert(columns.end(), {{"day", &days}, {"batch", &batch_ids}});
  store.read_table(batches, "profiles", columns);

  std::vector<CatalogEntry> catalog;
  catalog.reserve(days.size());
  for (size_t row = 0; row < days.size(); ++row) {
    catalog.push_back({facts_at(table, row), {days[row], batch_ids[row]}, table.profile[row]});
  }
  std::ranges::sort(catalog, {}, [](const CatalogEntry& entry) {
    return std::tie(entry.facts.added, entry.batch.id, entry.number);
  });
  HashSet<std::string_view> seen;
  for (CatalogEntry& entry : catalog) entry.is_duplicate = !seen.insert(entry.facts.id).second;
  return catalog;
}

std::vector<CatalogEntry> find_profiles(Store& store, const ProfileFilter& filter) {
  std::vector<BatchName> batches = store.batches();
  std::erase_if(batches, [&](const BatchName& batch) { return !filter.may_match_day(batch.day); });
  std::vector<CatalogEntry> catalog = read_catalog(store, batches);
  std::erase_if(catalog, [&](const CatalogEntry& entry) {
    return entry.is_duplicate || !filter.matches(entry.facts);
  });
  return catalog;
}

std::vector<CatalogEntry> require_profiles(Store& store, const ProfileFilter& filter) {
  std::vector<CatalogEntry> found = find_profiles(store, filter);
  if (!found.empty()) return found;
  std::vector<ProfileFacts> present;
  for (CatalogEntry& entry : find_profiles(store, ProfileFilter({}))) {
    present.push_back(std::move(entry.facts));
  }
  throw Error::in_file(store.path(), filter.explain_no_match(present));
}

std::vector<std::string> read_profile_ids(Store& store) {
  TextColumn ids;
  store.read_table(store.batches(), "profiles", {{"id", &ids}});
  return ids;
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
