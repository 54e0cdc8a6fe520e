#pragma once

#include <string>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "views/groups/group_rules.h"

namespace proflens {

struct FunctionGroups {
  // Those that have a function, most self weight first. The last is for what no rule matches.
  std::vector<std::string> names;
  IdVector<FunctionKeyId, uint32_t> of;
};

// The profile or listing is the one that `paths` was made from.
FunctionGroups group_functions(const PathProfile& paths, const Profile& profile,
                               const GroupRules& rules);
FunctionGroups group_functions(const PathProfile& paths, const FlatProfile& flat_profile,
                               const GroupRules& rules);

}  // namespace proflens
