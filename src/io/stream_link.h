#pragma once

#include <optional>
#include <string>

namespace proflens {

// The descriptor of standard output, or else of standard error, if a path is a link to what that
// writes to, as /dev/stdout is. Replacing such a file would lose what else the stream holds.
std::optional<int> stream_behind_link(const std::string& path);

}  // namespace proflens
