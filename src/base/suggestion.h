#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace proflens {

// "; did you mean X?" for the closest of `known`, or "" if none is close.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace proflens
