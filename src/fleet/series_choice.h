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

// What a profile counts if it was added with --wall.
inline constexpr std::string_view wall_clock_name = "wall-clock";

// perf's sample type is the period of its event, and other formats name theirs.
inline const std::string& counted_name(const std::string& event, const std::string& sample_type) {
  return sample_type == "period" ? event : sample_type;
}

// For a view. Throws if the profile lacks what is named.
void select_series(Profile& profile, const SeriesChoice& choice, const ReadOptions& read_options,
                   Diagnostics& diagnostics);

struct ChosenSeries {
  TextColumn batch;
  IdColumn profile, series;
  TextColumn event, sample_type, unit;
};
// Passes over a profile that lacks what is named, and throws if all do.
ChosenSeries choose_series(Store& store, const std::vector<CatalogEntry>& entries,
                           const SeriesChoice& choice);

// A view has one unit. So it leaves out, with a note, profiles that lack what is named; and if
// nothing is, those of memory, locks, elapsed time and the like, unless there are no others.
std::vector<CatalogEntry> profiles_for_view(Store& store, std::vector<CatalogEntry> entries,
                                            const SeriesChoice& choice, Diagnostics& diagnostics);

}  // namespace proflens
