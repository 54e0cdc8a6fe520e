#pragma once

#include "cli/command_line.h"
#include "debug_files/debug_file_finder.h"

namespace proflens {

// Where source files are: --remap-source and --source-dir.
void add_source_flags(CommandLine& line, SourcePaths& paths);

}  // namespace proflens
