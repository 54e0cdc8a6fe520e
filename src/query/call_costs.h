#pragma once

#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// Self weights by line, and calls from a line to a function, for viewers that find a function's
// inclusive weight by adding up the calls to it. So that this sum is right, a stack counts only for
// the outermost call to each function, and if a function that has callers is also the root of a
// stack, a function "[root]" calls it there.
FlatProfile summarize_call_costs(const Profile& profile);

}  // namespace proflens
