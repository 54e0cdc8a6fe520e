// Most views are by function. For them a batch repeats its stacks without addresses and lines,
// which leaves far less to read: a location becomes a site, and a stack a path.
#pragma once

#include "fleet/parquet/schema.h"
#include "model/profile.h"

namespace proflens {

// Fills `paths`, `sites` and `stacks.path` from the other tables.
void derive_paths(DictionaryTables& tables);
// Gives the profile, which has its modules and functions, a location for each site and a stack for
// each path.
void decode_paths(const DictionaryTables& tables, Profile& to);

}  // namespace proflens
