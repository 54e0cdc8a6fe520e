#pragma once

#include <string_view>

#include "model/profile.h"

namespace proflens {

// Until its frames have names, a wait has the stack of the thread that ended it as this label's
// number.
inline constexpr std::string_view waker_stack_label = "waker stack";

// Completes the labels of waits, from the names in their stacks: why each waited, in which function
// it was woken, and whether it is a pool's thread waiting for work.
void state_wait_reasons(Profile& profile);

// Whether it is a function of the kernel or the C library that is known to wait.
bool is_waiting_call(std::string_view name);

}  // namespace proflens
