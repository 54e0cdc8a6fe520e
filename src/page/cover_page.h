#pragma once

#include <string>

#include "page/page.h"
#include "views/cover/cover_tables.h"

namespace proflens {

std::string cover_page_text(const Coverage& coverage, const FleetMatcher& matcher,
                            const CoverAdvice& advice, const PageNotes& notes);

}  // namespace proflens
