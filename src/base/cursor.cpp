#include "base/cursor.h"

#include <fmt/core.h>

namespace proflens {

std::string_view Cursor::c_string() {
  const size_t end = bytes_.find('\0', position_);
  if (end == std::string_view::npos) throw error("a string has no end");
  const std::string_view text = take(end - position_);
  skip(1);
  return text;
}

Error Cursor::error(std::string_view cause) const {
  return Error::at_offset(file_, file_offset(), cause);
}

void Cursor::fail_short(uint64_t wanted) const {
  throw error(fmt::format("a field needs {} bytes but only {} are left", wanted, remaining()));
}

}  // namespace proflens
