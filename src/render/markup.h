#pragma once

#include <string>
#include <string_view>

namespace proflens {

// The code points of printable(text).
std::wstring printable_wide(std::string_view text);
// For the content or a quoted attribute of XML or HTML.
std::string markup_text(std::wstring_view text);
inline std::string markup_text(std::string_view text) { return markup_text(printable_wide(text)); }

}  // namespace proflens
