#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace proflens {

// A function's body, or a copy of one that was inlined into `caller`.
struct SourceScope {
  const SourceScope* caller = nullptr;
  std::string_view name;  // not demangled
  std::string_view call_file;
  uint32_t call_line = 0;
  uint32_t first_line = 0;  // of the function's declaration
  uint32_t call_discriminator = 0;
};

// Where an instruction came from. What is unknown stays empty.
struct SourcePoint {
  std::string_view file;
  uint32_t line = 0;
  const SourceScope* scope = nullptr;  // the innermost
  uint32_t discriminator = 0;          // tells apart the blocks of one line
};

// Valid as long as the binary that they came from.
struct SourcePoints {
  std::vector<SourcePoint> points;
  Arena memory;
};

}  // namespace proflens
