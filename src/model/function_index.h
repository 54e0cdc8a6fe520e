#pragma once

#include <array>
#include <utility>

#include "base/hash.h"
#include "model/summary.h"

namespace proflens {

// Numbers pairs of a name and a source file, in the order in which they first come.
// Most names have one file, so only their namesakes cost a place in a hash table.
class FunctionIndex {
 public:
  // The id, and whether it is new.
  std::pair<EntryId, bool> add(StringId name, StringId file);

  // These return no_id when there is none.
  EntryId find(StringId name, StringId file) const;
  EntryId first_named(StringId name) const {
    return index_of(name) < first_named_.size() ? first_named_[name] : no_id<EntryId>;
  }
  EntryId next_namesake(EntryId id) const { return links_[id].next_namesake; }

 private:
  struct Link {
    StringId file;
    EntryId next_namesake;
  };
  IdVector<StringId, EntryId> first_named_;
  IdVector<EntryId, Link> links_;
  HashMap<std::array<StringId, 2>, EntryId> namesakes_;
};

}  // namespace proflens
