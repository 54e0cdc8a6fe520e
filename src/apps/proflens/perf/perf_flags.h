// What several of the commands that stand in for perf's have in common.
#pragma once

#include <string>

#include "cli/command_line.h"
#include "load/loader.h"
#include "perf_data/header.h"

namespace proflens {

void add_force_flag(CommandLine& line);
void add_demangle_flags(CommandLine& line, bool& mangled_names);

// For `COMMAND report [FILE]`. perf's `COMMAND record` is refused.
void add_subcommand_input_flags(CommandLine& line, const std::string& command, std::string& path);

// Of a recording, which may be in a bundle. Counting its records takes a pass over the data.
std::shared_ptr<const PerfHeader> read_perf_header(const std::string& path, const LoadOptions& load,
                                                   bool count_records, Diagnostics& diagnostics);

}  // namespace proflens
