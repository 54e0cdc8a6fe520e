#pragma once

#include <string_view>
#include <vector>

#include "base/input.h"

namespace proflens {

// The first lines that are not blank, for detecting a format; none if the input is not text.
// They are valid until the input is next used.
std::vector<std::string_view> head_lines(Input& input);

}  // namespace proflens
