// --by for top, groups and flame.
#pragma once

#include "cli/command_line.h"
#include "load/loader.h"

namespace proflens {

void add_by_label_flag(CommandLine& line, LoadOptions& load);
// Its samples have that label, and its weights are average cores where durations are known.
Profile load_by_label(const std::string& path, const LoadOptions& load,
                      const ReadOptions& read_options, Diagnostics& diagnostics);

}  // namespace proflens
