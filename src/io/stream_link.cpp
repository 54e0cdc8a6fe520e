#include "io/stream_link.h"

#include <sys/stat.h>
#include <unistd.h>

namespace proflens {

std::optional<int> stream_behind_link(const std::string& path) {
  struct stat named{};
  if (lstat(path.c_str(), &named) != 0 || !S_ISLNK(named.st_mode)) return std::nullopt;
  if (stat(path.c_str(), &named) != 0) return std::nullopt;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat opened{};
    if (fstat(stream, &opened) == 0 && named.st_dev == opened.st_dev &&
        named.st_ino == opened.st_ino) {
      return stream;
    }
  }
  return std::nullopt;
}

}  // namespace proflens
