#pragma once

#include <vector>

#include "views/report/entries.h"

namespace proflens {

struct ReportLine {
  ReportEntryId entry{};
  uint8_t level = 0;              // in a hierarchy
  bool nested_too_small = false;  // there are entries under it, but none reaches the percent limit
};

// Sorts entries and applies the limits on percent and rows. A hierarchy adds its upper levels to
// `entries`.
std::vector<ReportLine> arrange_entries(const ReportInput& input, ReportEntries& entries,
                                        Weight total);

}  // namespace proflens
