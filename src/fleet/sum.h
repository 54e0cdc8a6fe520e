#pragma once

#include <functional>

#include "base/diagnostics.h"
#include "fleet/series_choice.h"
#include "fleet/storage/catalog.h"
#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

// The matching profiles, each times its scale, added up by the rules of load_merged. A profile's
// labels become those of its samples: all with ReadOptions::labels, else what the grouping needs.
Profile sum_profiles(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                     const LabelGrouping& grouping, ReadOptions read_options,
                     Diagnostics& diagnostics);

// The same profiles, one by one.
void read_each_profile(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                       const ReadOptions& read_options, Diagnostics& diagnostics,
                       const std::function<void(Profile)>& take);

}  // namespace proflens
