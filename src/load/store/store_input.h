#pragma once

#include "load/loader.h"

namespace proflens {

// The chosen profiles of a store, added up as load_merged would, by proflens-fleet. The event and
// the measure are already selected.
Profile read_store(const std::string& path, const LoadOptions& options, const Needs& needs,
                   Diagnostics& diagnostics);

// For an input that is no store.
void refuse_selection(const std::string& path, const StoreSelection& selection);

}  // namespace proflens
