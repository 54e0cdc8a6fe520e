#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace proflens {

Error Error::in_file(std::string_view file, std::string_view cause) {
  return Error{fmt::format("{}: {}", file, cause)};
}

Error Error::at_offset(std::string_view file, uint64_t offset, std::string_view cause) {
  return Error{fmt::format("{}: offset {}: {}", file, offset, cause)};
}

Error Error::at_line(std::string_view file, uint64_t line, std::string_view cause) {
  return Error{fmt::format("{}: line {}: {}", file, line, cause)};
}

Error Error::from_errno(std::string_view file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  return Error{fmt::format("{}: cannot {}: {}", file, action, reason)};
}

}  // namespace proflens
