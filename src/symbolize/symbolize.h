#pragma once

#include "model/profile.h"
#include "model/read_options.h"
#include "symbolize/binary_store.h"

namespace proflens {

// Gives frames to every location that has none, and records in each module what was found.
void symbolize(Profile& profile, BinaryStore& binaries, const ReadOptions& read_options,
               unsigned jobs);

}  // namespace proflens
