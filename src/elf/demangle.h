#pragma once

#include <string>
#include <string_view>

namespace proflens {

// The C++ or Rust name for a linker's name, or the name itself if it is neither.
std::string demangle(std::string_view name, bool with_parameters = false);

}  // namespace proflens
