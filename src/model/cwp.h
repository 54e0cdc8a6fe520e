// What the readers and writers of CWP tables agree on.
#pragma once

#include <string_view>

namespace proflens::cwp {

inline constexpr std::string_view function_column = "function";
inline constexpr std::string_view file_column = "file";
inline constexpr std::string_view module_column = "dso";
inline constexpr std::string_view count_column = "inclusive_count";
inline constexpr std::string_view fraction_column = "inclusive_count_fraction";
inline constexpr std::string_view pair_column = "parent_child_functions";
inline constexpr std::string_view child_file_column = "child_function_file";

inline constexpr std::string_view pair_separator = ";;";
// Stands for a missing file or module, since a row with an empty field is left out.
inline constexpr std::string_view unknown = "[unknown]";

}  // namespace proflens::cwp
