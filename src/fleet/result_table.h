#pragma once

#include <duckdb.h>

#include "write/table.h"

namespace proflens {

// Names and types come from `types`; `values` has the rows, as those types or as text.
Table table_of(duckdb_result& types, duckdb_result& values);

}  // namespace proflens
