#include "model/module.h"

#include <fmt/core.h>

#include "base/text.h"

namespace proflens {

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view mark = " (deleted)";
  if (path.ends_with(mark)) path.remove_suffix(mark.size());
  return path;
}

std::string perf_map_path(int32_t pid) { return fmt::format("/tmp/perf-{}.map", pid); }

std::string placeholder_name(std::string_view module) {
  if (module.starts_with('[')) return std::string(module);
  return fmt::format("[{}]", without_deleted_mark(module));
}

std::string unnamed_function_name(std::string_view module, uint64_t start) {
  std::string name = placeholder_name(module);
  return name.insert(name.size() - 1, fmt::format("+{:#x}", start));
}

std::string_view module_of_unnamed_function(std::string_view name) {
  if (!name.starts_with('[') || !name.ends_with(']')) return {};
  name = name.substr(1, name.size() - 2);
  const size_t plus = name.rfind("+0x");
  const bool has_start =
      plus != std::string_view::npos && parse_integer<uint64_t>(name.substr(plus + 1), 16);
  return has_start ? name.substr(0, plus) : "";
}

}  // namespace proflens
