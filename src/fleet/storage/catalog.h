// Which profiles a store has, and which of them a command means.
#pragma once

#include <string>
#include <vector>

#include "fleet/storage/profile_filter.h"
#include "fleet/storage/store.h"

namespace proflens {

struct CatalogEntry {
  ProfileFacts facts;
  BatchName batch;
  int32_t number = 0;         // in its batch
  bool is_duplicate = false;  // an earlier entry has this id, and that one counts
};

// All of these need Store::lock_for_reading(), or the lock that rewrites hold.

// Every copy of every profile in the batches, in the order that they were added.
std::vector<CatalogEntry> read_catalog(Store& store, const std::vector<BatchName>& batches);
// The copies that count.
std::vector<CatalogEntry> read_all_profiles(Store& store);
// Those of them that match. Refuses a label that the whole store does not have.
std::vector<CatalogEntry> find_profiles(Store& store, ProfileFilter filter);
// The same, but none is an error.
std::vector<CatalogEntry> require_profiles(Store& store, const ProfileFilter& filter);

void require_known_labels(const Store& store, const ProfileFilter& filter,
                          const std::vector<CatalogEntry>& all);
std::vector<CatalogEntry> without_duplicates(std::vector<CatalogEntry> catalog);
// Every profile has a day and a week.
bool has_label(const std::vector<CatalogEntry>& entries, const std::string& key);
bool has_scaled_profile(const std::vector<CatalogEntry>& entries);

struct BatchChoice {
  BatchName batch;
  std::vector<int32_t> profiles;
};
// In the order of each batch's first entry.
std::vector<BatchChoice> group_by_batch(const std::vector<CatalogEntry>& entries);

}  // namespace proflens
