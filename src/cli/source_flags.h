#pragma once

#include "binary/companion_finder.h"
#include "cli/command_line.h"

namespace proflens {

// Where source files are: --remap-source and --source-dir.
void add_source_flags(CommandLine& line, SourcePaths& paths);

}  // namespace proflens
