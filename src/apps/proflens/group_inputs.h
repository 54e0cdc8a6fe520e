// What `groups` and `oprofile-top` share.
#pragma once

#include "load/loader.h"
#include "views/groups/groups.h"

namespace proflens {

// Loads and weighs each input in turn. Inclusive weights need `with_stacks`.
std::vector<GroupWeights> load_group_weights(const std::vector<std::string>& paths,
                                             const GroupRules& rules, bool with_stacks,
                                             Loader& loader, Diagnostics& diagnostics);

}  // namespace proflens
