#pragma once

#include "apps/proflens/top/top_flags.h"
#include "cli/command.h"

namespace proflens {

// On a terminal it refreshes until the user quits. Otherwise it prints one table.
void run_live_top(const TopRequest& request, Console& console);

}  // namespace proflens
