#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "io/output.h"
#include "views/diff/difference.h"

namespace proflens {

// `diff` for other programs. docs/diff.md lists the keys.

inline constexpr std::array<std::string_view, 2> diff_sides{"before", "after"};
// In the order of DiffKey.
inline constexpr std::array diff_key_names{"function", "module", "line", "group"};

// `rows` are positions in Difference::rows.
void write_diff_csv(Output& out, const Difference& difference, const std::vector<size_t>& rows);
void write_diff_json(Output& out, const Difference& difference, const std::vector<size_t>& rows);

}  // namespace proflens
