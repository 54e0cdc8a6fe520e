#pragma once

#include "apps/proflens/report/request.h"

namespace proflens {

// What must be read for the request. Throws at a wrong --sort or --fields.
ReadOptions report_read_options(const ReportRequest& request);

// Settles the request's options and style, now that it is known what the profile has.
void settle_report_layout(ReportRequest& request, const Profile& profile);

}  // namespace proflens
