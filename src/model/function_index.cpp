#include "model/function_index.h"

namespace proflens {

std::pair<EntryId, bool> FunctionIndex::add(StringId name, StringId file) {
  if (const EntryId known = find(name, file); known != no_id<EntryId>) return {known, false};
  const EntryId id = links_.add({file, no_id<EntryId>});
  if (index_of(name) >= first_named_.size()) {
    first_named_.resize(index_of(name) + 1, no_id<EntryId>);
  }
  if (const EntryId first = first_named_[name]; first == no_id<EntryId>) {
    first_named_[name] = id;
  } else {
    links_[id].next_namesake = std::exchange(links_[first].next_namesake, id);
    namesakes_.emplace(std::array{name, file}, id);
  }
  return {id, true};
}

EntryId FunctionIndex::find(StringId name, StringId file) const {
  const EntryId first = first_named(name);
  if (first == no_id<EntryId> || links_[first].file == file) return first;
  const auto found = namesakes_.find(std::array{name, file});
  return found == namesakes_.end() ? no_id<EntryId> : found->second;
}

}  // namespace proflens
