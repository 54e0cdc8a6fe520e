// A listing of calls has no stacks, so a function's inclusive weight is the sum of the calls to it.
// That counts twice where functions call one another. For one sample in main -> a -> b -> a:
//
//   calls   main -> a: 1    a -> b: 1    b -> a: 1      the calls to a add up to 2, and 1 is right
//
// A function in such a cycle has at least what enters or leaves the cycle through it, and at most
// the weight of the whole cycle. For a, both are 1. For b they are 0 and 1, so its weight is not
// known.
#pragma once

#include "model/flat_profile.h"

namespace proflens {

// Sets inclusive weights from the weights of calls, which hold no call of a function to itself.
void set_inclusive_from_calls(FlatProfile& flat_profile);

// Where functions call one another, a profiler counts a cost again in each nested call. This mends
// their inclusive weights, and returns how many of them the calls do not determine.
size_t bound_mutual_recursion(FlatProfile& flat_profile);

}  // namespace proflens
