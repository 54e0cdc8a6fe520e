#pragma once

#include "model/flat_profile.h"

namespace proflens {

// Sets inclusive weights from the weights of calls, which hold no call of a function to itself.
void set_inclusive_from_calls(FlatProfile& flat_profile);

// Where functions call one another, a profiler counts a cost again in each nested call. This mends
// their inclusive weights, and returns how many of them the calls do not determine.
size_t bound_mutual_recursion(FlatProfile& flat_profile);

}  // namespace proflens
