// --focus, --ignore, --hide and --show. The weight that they remove stays in the total.
#pragma once

#include "select/filters.h"

namespace proflens {

void filter_frames(Profile& profile, const Filters& filters, Diagnostics& diagnostics);
// For a summary that has self weights only.
void filter_flat_entries(Summary& summary, const Filters& filters, Diagnostics& diagnostics);

}  // namespace proflens
