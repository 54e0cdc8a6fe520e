#pragma once

#include "apps/proflens/report/request.h"
#include "cli/command.h"

namespace proflens {

void print_report(ReportRequest request, Console& console);

}  // namespace proflens
