#pragma once

#include <optional>
#include <string>

#include "cli/command_line.h"
#include "load/loader.h"
#include "views/match/compared_summary.h"
#include "views/match/key_rules.h"

namespace proflens {

// What `cover` and `diff` share.
void add_match_flags(CommandLine& line, KeyRules& rules);
void add_weight_flag(CommandLine& line, std::optional<WeightKind>& weight, const std::string& help);

// Unless waiting is what the user asked about.
void leave_out_idle_time(AnyProfile& data, const LoadOptions& load, Diagnostics& diagnostics);

}  // namespace proflens
