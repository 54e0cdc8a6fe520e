// Group rules as lines of `name path`: a function belongs to the first line whose path occurs
// anywhere in its source file's.
#pragma once

#include "views/groups/group_rules.h"

namespace proflens {

// False for TOML, and for text with no rule at all.
bool is_group_rules_lines(std::string_view text);
std::vector<GroupRule> parse_group_rules_lines(std::string_view text, const std::string& file);

}  // namespace proflens
