#pragma once

#include <string>

#include "base/limits.h"

namespace proflens {

// The cause to give for something that is too large to be held in memory whole.
inline std::string too_large(const std::string& what) {
  return what + " is larger than the limit of " + std::to_string(limits::whole_input_bytes >> 30) +
         " GiB";
}

}  // namespace proflens
