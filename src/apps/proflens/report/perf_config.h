#pragma once

#include "apps/proflens/report/request.h"

namespace proflens {

// Takes the defaults of `report` from the files in which perf finds them: $PERF_CONFIG, or else
// /etc/perfconfig and then ~/.perfconfig. Settings for perf's other commands are passed over.
void apply_perf_config(ReportRequest& request);

}  // namespace proflens
