#pragma once

#include <memory>

#include "load/loader.h"

namespace proflens {

// For --debuginfod. Downloads what is missing of the binaries that matter to an input, several at
// once, and opens the input so that it asks for no others.
std::unique_ptr<OpenedInput> open_with_downloads(const InputSource& input,
                                                 const LoadOptions& options,
                                                 const ReadOptions& read_options,
                                                 const BinaryStore& binaries,
                                                 Diagnostics& diagnostics);

}  // namespace proflens
