#pragma once

#include <string>

#include "base/limits.h"
#include "io/size_limit.h"

// The causes that readers give for input past a limit.
namespace proflens {

inline std::string name_too_long() {
  return "a name is longer than the limit of " + std::to_string(limits::name_bytes >> 20) + " MiB";
}

inline std::string stack_too_deep() {
  return "a stack is deeper than the limit of " + std::to_string(limits::stack_depth) + " frames";
}

inline std::string stacks_too_large() {
  return "the stacks are larger than the limit of " +
         std::to_string(limits::whole_input_bytes >> 30) + " GiB";
}

inline std::string time_out_of_range() {
  return "a time is out of range: negative, or past the limit of 2^62 ns";
}

}  // namespace proflens
