#include "model/source_path.h"

#include <filesystem>

#include "base/text.h"

namespace proflens {

std::string resolve_source_path(std::string_view path) {
  if (!contains(path, "./") && !contains(path, "//")) return std::string(path);
  std::string clean = std::filesystem::path(path).lexically_normal();
  size_t start = 0;
  while (clean.compare(start, 3, "../") == 0) start += 3;
  return clean.erase(0, start);
}

}  // namespace proflens
