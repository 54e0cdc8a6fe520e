#include "cli/flag_values.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "io/file.h"

namespace proflens {

std::string required_text(const std::string& text) {
  if (text.empty()) throw UsageError("the value is empty");
  return text;
}

std::string required_path(const std::string& path) {
  if (!std::filesystem::exists(path)) throw UsageError(path + " does not exist");
  if (is_regular_file(path)) note_input_file(path);
  return path;
}

std::string required_folder(const std::string& path) {
  if (!std::filesystem::is_directory(required_path(path)))
    throw UsageError(path + " is not a folder");
  return path;
}

bool can_write_in(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::path existing = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(existing, ignored)) existing = existing.parent_path();
  return std::filesystem::is_directory(existing) && access(existing.c_str(), W_OK | X_OK) == 0;
}

void refuse_to_replace(const std::vector<std::string>& inputs, const std::string& output) {
  for (const std::string& input : inputs) note_input_file(input == "-" ? "/dev/stdin" : input);
  if (output != "-") refuse_to_replace_input(output);
}

double parse_percent(std::string_view text, double most) {
  const auto value = parse_decimal(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (!value || *value < 0 || *value > most) {
    throw UsageError(fmt::format("'{}' is not a percentage from 0 to {}", text, most));
  }
  return *value;
}

}  // namespace proflens
