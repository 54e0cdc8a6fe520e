#pragma once

#include <string>
#include <string_view>

namespace proflens {

// Resolves `.`, `..` and doubled slashes by the text alone, and drops any `../` that is left.
// A URL keeps the slashes of its scheme.
std::string resolve_source_path(std::string_view path);

}  // namespace proflens
