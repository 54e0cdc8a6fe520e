#pragma once

#include "analyze/report/tables.h"
#include "write/report/style.h"
#include "write/table.h"

namespace proflens {

// The report for CSV and JSON: one row for each entry and event.
Table report_records(const ReportInput& input, const ReportStyle& style,
                     std::span<const ReportTable> tables);

}  // namespace proflens
