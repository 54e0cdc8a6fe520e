#pragma once

#include "views/cover/cover_tables.h"

namespace proflens {

// What the selection was to achieve, and how it was found.
std::string selection_title(const Coverage& coverage);

// The one table asked for; else all of them, or in CSV the benchmarks.
void write_coverage(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                    TableFormat format, std::optional<CoverTable> only);

}  // namespace proflens
