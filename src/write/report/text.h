#pragma once

#include "analyze/report/tables.h"
#include "base/output.h"
#include "write/report/style.h"

namespace proflens {

// The text of `perf report --stdio`, from where its header ends.
void write_report_text(Output& out, const ReportInput& input, const ReportStyle& style,
                       std::span<const ReportTable> tables);

}  // namespace proflens
