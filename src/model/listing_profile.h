#pragma once

#include "model/profile.h"
#include "model/summary.h"

namespace proflens {

// The self weights of a listing, as stacks of one frame. Functions have the ids of their entries.
Profile listing_as_profile(const Summary& summary);

}  // namespace proflens
