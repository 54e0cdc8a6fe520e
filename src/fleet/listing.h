// `fleet list` and `fleet labels`.
#pragma once

#include "fleet/storage/catalog.h"
#include "load/store/store.h"
#include "render/table.h"

namespace proflens {

void write_profile_list(Output& out, Store& store, const ProfileFilter& filter,
                        const SeriesChoice& choice, TableFormat format);
// Each value of each label, or of those named, with its profiles and days.
Table label_table(Store& store, const ProfileFilter& filter, const std::vector<std::string>& keys);

}  // namespace proflens
