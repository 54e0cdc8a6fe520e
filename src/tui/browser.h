#pragma once

#include <functional>

#include "views/annotate/annotated_code.h"

namespace proflens {

struct CodeSource {
  std::function<void()> prepare;  // called after the first screen; must not wait
  std::function<bool()> is_busy;
  std::function<AnnotatedCode(size_t series, FunctionKeyId)> of;
};

struct BrowserSetup {
  bool children = true;
  unsigned jobs = 1;
  std::vector<std::string> messages;  // from loading
  CodeSource code;
};

// Takes over the terminal until the user quits.
void browse(const PathProfile& paths, const BrowserSetup& setup);

}  // namespace proflens
