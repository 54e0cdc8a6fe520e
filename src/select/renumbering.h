#pragma once

#include "base/ids.h"
#include "base/string_pool.h"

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

inline Renumbering<StringId> copy_strings(const StringPool& from, StringPool& to) {
  Renumbering<StringId> ids(from.size());
  for (const StringId id : ids.ids()) ids[id] = to.intern(from[id]);
  return ids;
}

}  // namespace proflens
