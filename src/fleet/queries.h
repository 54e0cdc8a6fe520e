// Questions that SQL answers. The caller holds Store::lock_for_reading() until it has the answer.
#pragma once

#include <string>
#include <vector>

#include "fleet/series_choice.h"
#include "fleet/storage/catalog.h"

namespace proflens {

// Defines the views of views.sql over the profiles.
void create_views(Store& store, const std::vector<CatalogEntry>& profiles,
                  const SeriesChoice& choice);

}  // namespace proflens
