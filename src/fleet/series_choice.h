// What --event and --sample-index mean for a store: the same as for each profile's own file.
#pragma once

#include <string>

#include "base/diagnostics.h"
#include "fleet/catalog.h"
#include "model/needs.h"
#include "model/profile.h"

namespace proflens {

// What is counted. Empty for each profile's own default.
struct SeriesChoice {
  std::string event;
  std::string sample_index;  // a measure's name, or its position from 0
};

// For a view. Throws if the profile lacks what is named.
void select_series(Profile& profile, const SeriesChoice& choice, const Needs& needs,
                   Diagnostics& diagnostics);

struct ChosenSeries {
  TextColumn batch;
  IdColumn series;
};
// For SQL. Passes over a profile that lacks what is named, and throws if all do.
ChosenSeries choose_series(Store& store, const std::vector<BatchChoice>& batches,
                           const SeriesChoice& choice);

}  // namespace proflens
