#pragma once

#include <unistd.h>

#include <string_view>

#include "base/file.h"
#include "base/input.h"

namespace proflens {

inline Input input_of(std::string_view bytes) {
  File file = File::scratch();
  file.write(bytes);
  lseek(file.descriptor(), 0, SEEK_SET);
  return Input(std::move(file));
}

}  // namespace proflens
