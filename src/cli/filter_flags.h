#pragma once

#include "cli/shared_flags.h"

namespace proflens {

// The part of add_load_flags() that chooses what is counted and which samples.
void add_filter_flags(CommandLine& line, LoadOptions& options, SampleFlags sample_flags);

}  // namespace proflens
