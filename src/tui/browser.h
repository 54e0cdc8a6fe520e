#pragma once

#include <functional>

#include "analyze/routine_code.h"

namespace proflens {

struct BrowserSetup {
  bool children = true;
  std::vector<std::string> messages;  // from loading
  std::function<RoutineCode(size_t series, RoutineId)> annotate;
};

// Takes over the terminal until the user quits.
void browse(const PathProfile& paths, const BrowserSetup& setup);

}  // namespace proflens
