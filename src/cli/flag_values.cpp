#include "cli/flag_values.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace proflens {

std::string required_text(const std::string& text) {
  if (text.empty()) throw UsageError("the value is empty");
  return text;
}

std::string required_path(const std::string& path) {
  if (!std::filesystem::exists(path)) throw UsageError(path + " does not exist");
  return path;
}

std::string required_folder(const std::string& path) {
  if (!std::filesystem::is_directory(required_path(path)))
    throw UsageError(path + " is not a folder");
  return path;
}

double parse_percent(std::string_view text, double most) {
  const auto value = parse_decimal(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (!value || *value < 0 || *value > most) {
    throw UsageError(fmt::format("'{}' is not a percentage from 0 to {}", text, most));
  }
  return *value / 100;
}

std::vector<int32_t> parse_integers(std::string_view text) {
  std::vector<int32_t> numbers;
  for (const std::string_view item : split(text, ',')) {
    const auto number = parse_integer<int32_t>(trim(item));
    if (!number) throw UsageError(fmt::format("'{}' is not a whole number in range", item));
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace proflens
