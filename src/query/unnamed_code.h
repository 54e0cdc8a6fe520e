#pragma once

#include "model/profile.h"

namespace proflens {

// Makes functions like "[postgres+0x1a30]" a part of "[postgres]" again. For a file that has such
// names already, where ReadOptions::function_bounds is off.
void merge_unnamed_functions(Profile& profile);

}  // namespace proflens
