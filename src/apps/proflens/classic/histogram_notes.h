#pragma once

#include <string_view>
#include <vector>

#include "cli/command.h"
#include "views/classic/histogram_rows.h"

namespace proflens {

// Tells of counts that a classic table has no line for.
void note_unlisted(Console& console, Weight count, std::string_view unit, std::string_view place);

// The rows of kprof and tprof, which fail after their first lines when there are none.
std::vector<CountedFunction> rows_or_no_counts(const Histogram& histogram, Console& console);

}  // namespace proflens
