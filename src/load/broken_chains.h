#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// For a perf recording whose chains the kernel took from frame pointers, or its text, once it has
// names: counts in its metadata the chains that end early, and warns of the modules at fault. For a
// profile that was converted or stored, repeats the share that it brings.
void find_broken_chains(Profile& profile, BinaryStore& binaries, Diagnostics& diagnostics);

}  // namespace proflens
