#pragma once

#include <functional>
#include <optional>
#include <string>

#include "load/loader.h"

namespace proflens {

// The path of proflens-fleet, which has DuckDB in it: beside this program, if it was built.
std::optional<std::string> find_fleet_program();
// The same, or an Error that says how to get it.
std::string fleet_program();

// The chosen profiles of a store, added up as load_merged would, by proflens-fleet. The event and
// the sample type are already selected.
Profile read_store(const std::string& path, const LoadOptions& options,
                   const ReadOptions& read_options, Diagnostics& diagnostics);

// For an input that is no store.
void refuse_selection(const std::string& path, const StoreSelection& selection);

// Loads each chosen profile of a store by itself, as Loader::load would load its file: filters are
// applied, and metadata.format is the file's. metadata.file has its source, its id and `store`.
// Its weights are times its scale, and its counts of samples are not: see scaled_samples_name.
void for_each_stored_profile(Loader& loader, const std::string& store,
                             const ReadOptions& read_options,
                             const std::function<void(Profile)>& take);

}  // namespace proflens
