#pragma once

#include <string>

#include "cli/command.h"
#include "load/store/store.h"

namespace proflens {

// The first positional argument, which is required.
void add_store_argument(CommandLine& line, std::string& path);
// That, and what chooses among its profiles and their weights.
void add_question_flags(CommandLine& line, StoreQuery& question);

}  // namespace proflens
