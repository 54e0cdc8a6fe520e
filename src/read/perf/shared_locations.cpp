#include "read/perf/shared_locations.h"

#include <bit>

#include "base/index_order.h"

namespace proflens {

SharedLocations::FunctionNotes SharedLocations::notes_on(ModuleId module, size_t function_count) {
  const std::scoped_lock lock(notes_mutex_);
  return notes_.try_emplace(module, function_count).first->second;
}

IdVector<LocationId, LocationId> SharedLocations::copy_to(Profile& profile) const {
  const std::vector<LocationKey> keys = ids_.keys();
  IndexOrder order(keys.size());
  order.sort_by([&](size_t index) { return std::bit_cast<uint32_t>(keys[index].role); });
  order.sort_by([&](size_t index) { return keys[index].address; });
  order.sort_by([&](size_t index) { return index_of(keys[index].mapping); });
  IdVector<LocationId, LocationId> renumbered(keys.size());
  profile.locations.reserve(keys.size());
  for (size_t position = 0; position < order.size(); ++position) {
    const LocationKey& key = keys[order[position]];
    renumbered[id_at<LocationId>(order[position])] =
        profile.locations.add({.address = key.address,
                               .mapping = key.mapping,
                               .mode = key.role.mode,
                               .is_return = key.role.is_return,
                               .unwound = key.role.unwound,
                               .outside_chain = key.role.outside_chain});
  }
  return renumbered;
}

}  // namespace proflens
