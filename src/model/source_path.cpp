#include "model/source_path.h"

#include <filesystem>

#include "base/text.h"

namespace proflens {

std::string resolve_source_path(std::string_view path) {
  if (!contains(path, "./") && !contains(path, "//")) return std::string(path);
  if (const size_t mark = path.find("://");
      mark != std::string_view::npos && mark < path.find('/')) {
    const size_t start = mark + 3;
    return std::string(path.substr(0, start)) +
           std::filesystem::path(path.substr(start)).lexically_normal().string();
  }
  std::string clean = std::filesystem::path(path).lexically_normal();
  size_t start = 0;
  while (clean.compare(start, 3, "../") == 0) start += 3;
  return clean.erase(0, start);
}

}  // namespace proflens
