#pragma once

#include "binary/binary_store.h"
#include "model/needs.h"
#include "model/profile.h"

namespace proflens {

// Gives frames to every location that has none, and records in each module what was found.
void symbolize(Profile& profile, BinaryStore& binaries, const Needs& needs, unsigned jobs);

}  // namespace proflens
