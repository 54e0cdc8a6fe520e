#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// For a perf recording whose chains the kernel took from frame pointers, once it has names. Counts
// in its metadata the chains that end early, and warns of the modules at fault.
void find_broken_chains(Profile& profile, BinaryStore& binaries, Diagnostics& diagnostics);

}  // namespace proflens
