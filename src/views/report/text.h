#pragma once

#include "io/output.h"
#include "views/report/options.h"
#include "views/report/tables.h"

namespace proflens {

// The text of `perf report --stdio`, from where its header ends.
void write_report_text(Output& out, const ReportInput& input, const ReportStyle& style,
                       std::span<const ReportTable> tables);

}  // namespace proflens
