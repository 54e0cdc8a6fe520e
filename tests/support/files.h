#pragma once

#include <unistd.h>

#include <string_view>

#include "io/file.h"
#include "io/input.h"

namespace proflens {

inline Input input_of(std::string_view bytes) {
  File file = File::scratch();
  file.write(bytes);
  lseek(file.descriptor(), 0, SEEK_SET);
  return Input(std::move(file));
}

}  // namespace proflens
