#pragma once

#include <functional>
#include <string>

#include "load/loader.h"

namespace proflens {

// Loads each chosen profile of a store by itself, as Loader::load would load its file: filters are
// applied, and origin.format is the file's. origin.file has its source, its id and `store`.
// Its weights are times its scale, and its counts of samples are not: see scaled_samples_name.
void for_each_stored_profile(Loader& loader, const std::string& store, const Needs& needs,
                             const std::function<void(Profile)>& take);

}  // namespace proflens
