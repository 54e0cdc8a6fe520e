// Removing and compacting. Both publish what is to stay before they retire the old batches, so
// stopping at any point loses nothing, and running them again finishes the work.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fleet/catalog.h"

namespace proflens {

// The profiles that match and, if any ids are given, have one of those or their beginnings.
struct Removal {
  ProfileFilter filter;
  std::vector<std::string> ids;
  bool may_empty_store = false;
};

// Returns how many. An unknown id or label is an error; that nothing matches is not.
size_t remove_profiles(Store& store, const Removal& removal);
// What that would remove, or its error.
std::vector<CatalogEntry> preview_removal(Store& store, const Removal& removal);

// Rewrites batches without some of their profiles. The caller has held
// Store::lock_for_rewriting() since before it read `catalog`.
void drop_copies(Store& store, std::vector<CatalogEntry> catalog,
                 const std::function<bool(const CatalogEntry&)>& drops);

struct StoreSize {
  int64_t batches = 0;
  int64_t bytes = 0;
};
StoreSize sample_type_store(const Store& store);

// Joins each day's small batches, and drops second copies of profiles.
void compact_store(Store& store);

}  // namespace proflens
