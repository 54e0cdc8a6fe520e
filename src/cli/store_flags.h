#pragma once

#include <string>

#include "cli/command_line.h"
#include "load/store/selection.h"

namespace proflens {

// --where, --since and --until. A prefix such as "before-" goes in front of each name.
void add_store_flags(CommandLine& line, StoreSelection& selection, const std::string& prefix = "");

// Each label or time that `own` speaks of replaces what `selection` says of it.
void override_selection(StoreSelection& selection, const StoreSelection& own);

}  // namespace proflens
