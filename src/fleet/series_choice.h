// What a choice of event and sample type means for a store: the same as for each profile's own
// file.
#pragma once

#include <string>

#include "base/diagnostics.h"
#include "fleet/storage/catalog.h"
#include "load/store/store.h"
#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

// For a view. Throws if the profile lacks what is named.
void select_series(Profile& profile, const SeriesChoice& choice, const ReadOptions& read_options,
                   Diagnostics& diagnostics);

struct ChosenSeries {
  TextColumn batch;
  IdColumn profile, series;
  TextColumn sample_type, unit;
};
// Passes over a profile that lacks what is named, and throws if all do.
ChosenSeries choose_series(Store& store, const std::vector<CatalogEntry>& entries,
                           const SeriesChoice& choice);

// A view has one unit. So it leaves out, with a note, profiles that lack what is named; and if
// nothing is, those of memory, locks and the like, unless there are no others.
std::vector<CatalogEntry> profiles_for_view(Store& store, std::vector<CatalogEntry> entries,
                                            const SeriesChoice& choice, Diagnostics& diagnostics);

}  // namespace proflens
