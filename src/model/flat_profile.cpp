#include "model/flat_profile.h"

#include <algorithm>

namespace proflens {

bool add_listed_entry(FlatEntry& sum, const FlatEntry& other, Weight total) {
  const bool are_leaves = sum.inclusive == sum.self && other.inclusive == other.self;
  const bool are_two_builds =
      sum.file != StringId{} && other.file == sum.file &&
      (other.listed_file != sum.listed_file || other.module != sum.module) &&
      other.inclusive <= total - sum.inclusive;
  add_weight(sum.self, other.self);
  if (are_leaves || are_two_builds || sum.inclusive == 0 || other.inclusive == 0) {
    add_weight(sum.inclusive, other.inclusive);
    sum.stated_fraction += other.stated_fraction;
    return true;
  }
  sum.inclusive = std::max({sum.inclusive, other.inclusive, sum.self});
  sum.stated_fraction = std::max(sum.stated_fraction, other.stated_fraction);
  return sum.inclusive >= total;
}

std::pair<EntryId, bool> FunctionIndex::add(StringId name, StringId file) {
  if (const EntryId known = find(name, file); known != no_id<EntryId>) return {known, false};
  const EntryId id = links_.add({file, no_id<EntryId>});
  if (index_of(name) >= first_named_.size()) {
    first_named_.resize(index_of(name) + 1, no_id<EntryId>);
  }
  if (const EntryId first = first_named_[name]; first == no_id<EntryId>) {
    first_named_[name] = id;
  } else {
    links_[id].next_same_named = std::exchange(links_[first].next_same_named, id);
    same_named_.emplace(std::array{name, file}, id);
  }
  return {id, true};
}

EntryId FunctionIndex::find(StringId name, StringId file) const {
  const EntryId first = first_named(name);
  if (first == no_id<EntryId> || links_[first].file == file) return first;
  const auto found = same_named_.find(std::array{name, file});
  return found == same_named_.end() ? no_id<EntryId> : found->second;
}

}  // namespace proflens
