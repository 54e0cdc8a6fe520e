#pragma once

#include <string>

#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// What the user can do, on this machine, to get the names of a module that lacks them. It is
// printable, and may have several lines.
std::string next_step_for_symbols(const Profile& profile, const Module& module,
                                  BinaryStore& binaries);

}  // namespace proflens
