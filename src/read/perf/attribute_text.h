#pragma once

#include <string>

#include "read/perf/attribute.h"

namespace proflens {

// ", name = value" for each field that is not 0, as in `perf report --header`.
std::string attribute_text(const Attribute& attribute);

}  // namespace proflens
