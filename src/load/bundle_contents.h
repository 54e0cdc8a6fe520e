#pragma once

#include <string>

#include "load/bundle_writer.h"
#include "load/loader.h"

namespace proflens {

// Reads the profile at `path` and adds it to the bundle, with every file that its samples need.
// The bundle then refers to memory of `binaries`.
Profile pack_profile(const std::string& path, const LoadOptions& options, BinaryStore& binaries,
                     BundleWriter& bundle, Diagnostics& diagnostics);

}  // namespace proflens
