#include "render/markup.h"

#include <fmt/core.h>

#include <bit>
#include <boost/nowide/utf/convert.hpp>

#include "base/text.h"

namespace proflens {

std::wstring printable_wide(std::string_view text) {
  const std::string safe = printable(text);
  return boost::nowide::utf::convert_string<wchar_t>(safe.data(), safe.data() + safe.size());
}

std::string markup_text(std::wstring_view text) {
  std::string markup;
  for (const wchar_t letter : text) {
    const auto code = std::bit_cast<uint32_t>(letter);
    if (code < 0x80 && std::wstring_view(L"<>&\"'").find(letter) == std::wstring_view::npos) {
      markup += static_cast<char>(code);
    } else {
      const bool is_xml = code != 0xfffe && code != 0xffff;
      markup += fmt::format("&#{};", is_xml ? code : 0xfffd);
    }
  }
  return markup;
}

}  // namespace proflens
