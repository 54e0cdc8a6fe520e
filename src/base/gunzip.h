#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace proflens {

// The content of one whole gzip member, in a third of the time that streaming takes. Nothing for
// any other bytes, or for more than `most_bytes` of content.
std::optional<std::string> gunzip_at_once(std::string_view bytes, size_t most_bytes);

}  // namespace proflens
