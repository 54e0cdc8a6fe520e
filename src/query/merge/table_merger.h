#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/hash.h"
#include "base/ids.h"
#include "model/profile_builder.h"

namespace proflens {

// What each id of an input is in the sum.
template <class Id>
using Renumbering = IdVector<Id, Id>;

template <class Id, class Entry, class Copy>
Renumbering<Id> copy_table(const IdVector<Id, Entry>& table, const Copy& copy) {
  Renumbering<Id> ids;
  ids.reserve(table.size());
  for (const Entry& entry : table) ids.add(copy(entry));
  return ids;
}

// Gives a sum of profiles the names, modules, locations, contexts and stacks of its inputs.
// Each table is copied in its own order, and an entry that is already there is reused. Ids
// therefore follow first appearance, which is why grouping the inputs changes nothing.
class TableMerger {
 public:
  struct Ids {
    Renumbering<LocationId> locations;
    Renumbering<ContextId> contexts;
  };

  TableMerger(Profile& sum, ProfileBuilder& builder) : sum_(sum), builder_(builder) {}

  // All but the stacks.
  Ids add(const Profile& other, const Renumbering<EventId>& events);
  // Adds those that are wanted, in that order. The others get no_id.
  Renumbering<StackId> add_stacks(const StackTable& stacks, std::span<const StackId> wanted,
                                  const Renumbering<LocationId>& locations);

 private:
  MappingId first_place_of(const Mapping& mapping);
  FunctionId function_for(const Function& function);
  void copy_frames(const Profile& other, const Renumbering<StringId>& strings,
                   const Renumbering<ModuleId>& modules);
  Renumbering<LocationId> copy_locations(const Profile& other,
                                         const Renumbering<MappingId>& mappings);
  std::span<const Frame> frames_of(const Location& location) const {
    return std::span(frames_).subspan(location.first_frame, location.frame_count);
  }
  uint32_t hash_of(const Location& location) const;
  bool is_location(LocationId known, const Location& location) const;
  Renumbering<ContextId> copy_contexts(const Profile& other, const Renumbering<StringId>& strings,
                                       const Renumbering<EventId>& events);

  Profile& sum_;
  ProfileBuilder& builder_;
  HashMap<std::array<uint64_t, 3>, MappingId> places_;
  IdVector<StringId, FunctionId> function_guesses_;  // by name
  HashIndex<LocationId> location_index_;
  // The current input's, with the sum's ids in them.
  std::vector<Frame> frames_;
  std::vector<LocationId> chains_;
};

}  // namespace proflens
