#pragma once

#include <vector>

#include "base/option.h"
#include "load/loader.h"

namespace proflens {

// The flags that chose samples, weights or frames, for a heading or a page to show.
std::vector<GivenOption> choosing_flags(const LoadOptions& load);

}  // namespace proflens
