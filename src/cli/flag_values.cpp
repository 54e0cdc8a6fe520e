#include "cli/flag_values.h"

#include <fmt/format.h>

#include <filesystem>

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

void refuse_to_replace(const std::vector<std::string>& inputs, const std::string& output) {
  if (!std::filesystem::is_regular_file(output)) return;
  for (const std::string& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input, output, ignored)) {
      throw UsageError(output + " is an input, which the output would replace; give another name");
    }
  }
}

double parse_percent(std::string_view text, double most) {
  const auto value = parse_decimal(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (!value || *value < 0 || *value > most) {
    throw UsageError(fmt::format("'{}' is not a percentage from 0 to {}", text, most));
  }
  return *value;
}

}  // namespace proflens
