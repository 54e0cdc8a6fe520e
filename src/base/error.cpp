#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace proflens {
namespace {

std::string place_text(std::string_view file, std::optional<FilePosition> position) {
  if (!position) return file.empty() ? "" : fmt::format("{}: ", file);
  const bool is_line = position->unit == FilePosition::Unit::line;
  return fmt::format("{}: {} {}: ", file, is_line ? "line" : "offset", position->number);
}

}  // namespace

Error::Error(std::string_view file, std::optional<FilePosition> position, std::string_view cause)
    : std::runtime_error(place_text(file, position).append(cause)),
      file_(file),
      position_(position),
      cause_(cause) {}

Error Error::in_file(std::string_view file, std::string_view cause) {
  return {file, std::nullopt, cause};
}

Error Error::at_offset(std::string_view file, uint64_t offset, std::string_view cause) {
  return {file, FilePosition{FilePosition::Unit::offset, offset}, cause};
}

Error Error::at_line(std::string_view file, uint64_t line, std::string_view cause) {
  return {file, FilePosition{FilePosition::Unit::line, line}, cause};
}

Error Error::from_errno(std::string_view file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  return in_file(file, fmt::format("cannot {}: {}", action, reason));
}

Error Error::with_advice(std::string_view advice) const {
  return {file_, position_, fmt::format("{}\n{}", cause_, advice)};
}

}  // namespace proflens
