#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

#include "io/file.h"

namespace proflens {

// Bytes for code that can only take a path. The file has no name, so no exit can leave it behind.
class ScratchCopy {
 public:
  explicit ScratchCopy(std::string_view bytes) : file_(File::scratch()) { file_.write(bytes); }

  const File& file() const { return file_; }
  // Good for child processes too.
  std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_.descriptor());
  }

 private:
  File file_;
};

}  // namespace proflens
