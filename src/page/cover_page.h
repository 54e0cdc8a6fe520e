#pragma once

#include <string>
#include <vector>

#include "views/cover/cover_tables.h"

namespace proflens {

std::string cover_page_text(const Coverage& coverage, const FleetMatcher& matcher,
                            const std::vector<std::string>& notes);

}  // namespace proflens
