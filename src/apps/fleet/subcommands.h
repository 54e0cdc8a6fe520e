#pragma once

#include <string>

#include "cli/command.h"
#include "load/store/store.h"

namespace proflens {

extern const Command fleet_add, fleet_list, fleet_remove, fleet_relabel, fleet_compact,
    fleet_labels, fleet_sql, fleet_trend, fleet_changes, fleet_html;
// Not for users: how proflens reads a store.
extern const Command fleet_send;

// The first positional argument, which is required.
void add_store_argument(CommandLine& line, std::string& path);
// That, and what chooses among its profiles and their weights.
void add_question_flags(CommandLine& line, StoreQuery& question);

}  // namespace proflens
