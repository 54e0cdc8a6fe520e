// A thread waits in the kernel, below the C library, below the language's library. What an engineer
// can change is the function above all those.
#pragma once

#include <optional>

#include "model/profile.h"

namespace proflens {

// Where a frame is in a stack: a place in it, and one in that location's frames.
struct FramePlace {
  size_t location = 0;
  size_t frame = 0;
};

class OwnCode {
 public:
  // The profile's frames must have their kinds.
  explicit OwnCode(const Profile& profile);

  // All but the kernel, the system's libraries, and the standard libraries of C++, Rust, Go and
  // Java.
  bool has(FunctionId function) const { return is_own_[function] != 0; }
  // In a script, that is the script's function, and not one of its interpreter.
  std::optional<FramePlace> innermost_in(Stack stack) const;
  // That function, or else the leaf's; no_id for an empty stack.
  FunctionId innermost_function(Stack stack) const;

 private:
  const Profile& profile_;
  IdVector<FunctionId, uint8_t> is_own_;
};

// Whether it is `main`, or another function with which threads begin.
bool starts_threads(std::string_view name);

// Makes each wait's stack end at its innermost own function, at the call that waited.
void charge_waits_to_own_code(Profile& profile);

}  // namespace proflens
