// Removing and compacting. Both publish what is to stay before they retire the old batches, so
// stopping at any point loses nothing, and running them again finishes the work.
#pragma once

#include <string>
#include <vector>

#include "fleet/catalog.h"

namespace proflens {

// Removes the profiles that match and, if any are given, have one of the ids or their beginnings.
// Returns how many; none is an error.
size_t remove_profiles(Store& store, const ProfileFilter& filter,
                       const std::vector<std::string>& ids);

struct StoreSize {
  int64_t batches = 0;
  int64_t bytes = 0;
};
StoreSize measure_store(const Store& store);

// Joins each day's small batches, and drops second copies of profiles.
void compact_store(Store& store);

}  // namespace proflens
