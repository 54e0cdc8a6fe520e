#pragma once

#include <optional>
#include <string>

#include "cli/command_line.h"
#include "views/match/compared_summary.h"
#include "views/match/key_rules.h"

namespace proflens {

// The flags that `cover` and `diff` share.
void add_match_flags(CommandLine& line, KeyRules& rules);
void add_weight_flag(CommandLine& line, std::optional<WeightKind>& weight, const std::string& help);

}  // namespace proflens
