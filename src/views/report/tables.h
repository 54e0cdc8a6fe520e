#pragma once

#include <vector>

#include "views/report/arrange.h"

namespace proflens {

// The report of one event, or of a group side by side.
struct ReportTable {
  std::vector<EventId> events;
  bool is_recorded_group = false;
  std::vector<Weight> totals;  // what each event's percentages are of
  Weight graph_total = 0;      // perf's graphs stay absolute under --percentage relative
  Weight samples = 0;
  Weight period = 0;
  ReportEntries entries;  // also those that limits leave out: they set widths
  std::vector<ReportLine> lines;
  std::vector<KeyedRow> rows;  // those that pass the filters, sorted by sample key
};

// Leaves out events that have no samples, unless the options ask for them.
std::vector<ReportTable> report_tables(const ReportInput& input);

}  // namespace proflens
