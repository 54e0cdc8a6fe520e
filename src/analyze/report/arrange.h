#pragma once

#include <vector>

#include "analyze/report/entries.h"

namespace proflens {

// Sorts entries, nests them if a hierarchy is asked for, and applies the limits on percent and
// rows.
std::vector<ReportEntry> arrange_entries(const ReportInput& input, std::vector<ReportEntry> entries,
                                         Weight total);

}  // namespace proflens
