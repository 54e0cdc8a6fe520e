#pragma once

#include "model/profile.h"

namespace proflens {

// For views that keep every event: gives the samples of a hybrid CPU's later halves to the first.
void join_event_halves(Profile& profile);

}  // namespace proflens
