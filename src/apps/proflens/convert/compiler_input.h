#pragma once

#include <span>
#include <string>

#include "load/loader.h"
#include "write/compiler/compiler_profiles.h"

namespace proflens {

// Adds up what the inputs tell of one binary: the program or library with the most samples in the
// first of them, once the filters have been applied.
void convert_for_compiler(Output& out, std::span<const std::string> inputs, Loader& loader,
                          WriteCompilerProfile write);

}  // namespace proflens
