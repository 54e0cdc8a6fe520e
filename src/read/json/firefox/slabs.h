// Firefox's binary container, .jslb: JSON in which {"$s": N} stands for slab N of the file, which
// is an array of numbers or more JSON.
#pragma once

#include <string>
#include <string_view>

namespace proflens::firefox {

inline constexpr std::string_view slabs_magic{"\xdc\xdfJSLB"};

std::string json_of_slabs(std::string_view bytes, std::string_view file);

}  // namespace proflens::firefox
