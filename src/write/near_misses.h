#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "analyze/match/near_miss.h"
#include "write/table.h"

namespace proflens {

// `sides` name where the first and the other function are from, in lower case.
Table near_miss_table(const std::vector<NearMiss>& misses, std::array<std::string_view, 2> sides);
// Two lines of names and one of remedy for each, since paths are too long for columns.
void write_near_misses(Output& out, std::span<const NearMiss> misses,
                       std::array<std::string_view, 2> sides);

}  // namespace proflens
