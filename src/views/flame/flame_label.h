#pragma once

#include <string_view>

namespace proflens {

// Drops outer scopes until the label has at most `room` bytes or no scope is left, so that a narrow
// box shows the function's own name.
std::string_view without_spare_scopes(std::string_view label, size_t room);

}  // namespace proflens
