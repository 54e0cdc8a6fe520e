#pragma once

#include "base/ids.h"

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

}  // namespace proflens
