#pragma once

#include "fleet/batch.h"

namespace proflens {

// A batch of that one profile, with only the stacks and names that it uses. The time that this
// takes follows the size of the profile, and not that of the batch.
Batch extract_profile(const Batch& batch, int32_t number);

}  // namespace proflens
