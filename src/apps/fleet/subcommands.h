#pragma once

#include "cli/command.h"

namespace proflens {

extern const Command fleet_add, fleet_list, fleet_remove, fleet_relabel, fleet_compact,
    fleet_labels, fleet_sql, fleet_trend, fleet_changes, fleet_html;
// Not for users: how proflens reads a store.
extern const Command fleet_send;

}  // namespace proflens
