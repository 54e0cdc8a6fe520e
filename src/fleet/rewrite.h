// Removing, relabelling and compacting. All publish what is to stay before they retire the old
// batches, so stopping at any point loses nothing, and running them again finishes the work.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fleet/storage/catalog.h"

namespace proflens {

// The profiles that match and, if any ids are given, have one of those or their beginnings.
struct ProfileChoice {
  ProfileFilter filter;
  std::vector<std::string> ids;
};

struct Removal {
  ProfileChoice choice;
  bool may_empty_store = false;
};

// Returns how many. An unknown id or label is an error; that nothing matches is not.
size_t remove_profiles(Store& store, const Removal& removal);
// What that would remove, or its error.
std::vector<CatalogEntry> preview_removal(Store& store, const Removal& removal);

struct Relabelling {
  ProfileChoice choice;
  StatedFacts facts;  // its labels are set, and a profile's others stay
  std::vector<std::string> dropped_labels;
  bool is_dry_run = false;
};
// Returns the chosen profiles as they are afterwards.
std::vector<CatalogEntry> relabel_profiles(Store& store, const Relabelling& relabelling);

// Rewrites batches without some of their profiles. The caller has held
// Store::lock_for_rewriting() since before it read `catalog`.
void drop_copies(Store& store, std::vector<CatalogEntry> catalog,
                 const std::function<bool(const CatalogEntry&)>& drops);

struct StoreSize {
  int64_t batches = 0;
  int64_t bytes = 0;
};
StoreSize measure_store(const Store& store);

// Joins each day's small batches, and drops second copies of profiles.
void compact_store(Store& store);

}  // namespace proflens
