#pragma once

#include "render/table.h"
#include "views/report/options.h"
#include "views/report/tables.h"

namespace proflens {

// The report for CSV and JSON: one row for each entry and event.
Table report_records(const ReportInput& input, const ReportStyle& style,
                     std::span<const ReportTable> tables);

}  // namespace proflens
