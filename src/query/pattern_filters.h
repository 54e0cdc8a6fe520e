// The part of apply_filters() that is --focus, --ignore, --hide and --show.
#pragma once

#include "query/filters.h"

namespace proflens {

void filter_frames(Profile& profile, const Filters& filters, Diagnostics& diagnostics);
// For a flat profile that has self weights only.
void filter_flat_entries(FlatProfile& flat_profile, const Filters& filters,
                         Diagnostics& diagnostics);

}  // namespace proflens
