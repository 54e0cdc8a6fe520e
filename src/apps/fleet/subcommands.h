#pragma once

#include <string>

#include "cli/command.h"

namespace proflens {

extern const Command fleet_add, fleet_list, fleet_remove, fleet_compact, fleet_sql, fleet_trend;
// Not for users: how proflens reads a store.
extern const Command fleet_send;

// The first positional argument, which is required.
void add_store_argument(CommandLine& line, std::string& path);

}  // namespace proflens
