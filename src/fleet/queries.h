// Questions that SQL answers. The caller holds Store::lock_for_reading() until it has the answer.
#pragma once

#include <string>
#include <vector>

#include "fleet/catalog.h"
#include "fleet/series_choice.h"

namespace proflens {

// Defines the views of views.sql over the profiles.
void create_views(Store& store, const std::vector<CatalogEntry>& profiles,
                  const SeriesChoice& choice);

// Needs the views of these profiles. By the values of a label, or by day if that is empty.
Table function_trend(Store& store, const std::vector<CatalogEntry>& profiles,
                     const std::string& function, const std::string& label);

// Takes the lock and creates the views itself.
Table list_profiles(Store& store, const ProfileFilter& filter, const SeriesChoice& choice);

}  // namespace proflens
