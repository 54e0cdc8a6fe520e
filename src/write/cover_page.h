#pragma once

#include <string>
#include <vector>

#include "write/cover_tables.h"

namespace proflens {

std::string cover_page_text(const Coverage& coverage, const FleetMatcher& matcher,
                            const std::vector<std::string>& notes);

}  // namespace proflens
