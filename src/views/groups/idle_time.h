// Samples of a runtime or a processor that had nothing to do, which cost nothing.
#pragma once

#include "model/flat_profile.h"
#include "model/profile.h"
#include "views/groups/group_rules.h"

namespace proflens {

bool is_idle(const GroupSubject& function);

// Both take that weight out of the total too, and return whether there was any.
bool remove_idle_time(Profile& profile);
bool remove_idle_time(FlatProfile& listing);

}  // namespace proflens
