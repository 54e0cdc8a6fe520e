#pragma once

#include "views/cover/cover_tables.h"

namespace proflens {

// What the selection was to achieve, and how it was found.
std::string selection_title(const Coverage& coverage);

struct CoverStyle {
  ReportFormat format = ReportFormat::text;
  std::optional<CoverTable> only;  // else advice and all tables, or in CSV the benchmarks
  size_t width = default_text_width;
};

void write_coverage(Output& out, const Coverage& coverage, const FleetMatcher& matcher,
                    const CoverAdvice& advice, const CoverStyle& style);

}  // namespace proflens
