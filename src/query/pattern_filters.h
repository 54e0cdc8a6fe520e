// The part of apply_filters() that is --focus, --ignore, --hide and --show.
#pragma once

#include "query/filters.h"

namespace proflens {

// --focus and --ignore.
void focus_samples(Profile& profile, const Filters& filters, Diagnostics& diagnostics);
// --hide and --show. A sample that has no frame left goes too.
void hide_frames(Profile& profile, const Filters& filters, Diagnostics& diagnostics);
// For a flat profile that has self weights only.
void filter_flat_entries(FlatProfile& flat_profile, const Filters& filters,
                         Diagnostics& diagnostics);

}  // namespace proflens
