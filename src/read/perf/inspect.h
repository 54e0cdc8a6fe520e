#pragma once

#include <memory>

#include "base/diagnostics.h"
#include "io/input.h"
#include "perf_data/header.h"

namespace proflens {

// A recording's header, without making a profile. Counting its records takes a pass over the data.
std::shared_ptr<const PerfHeader> inspect_recording(Input& input, bool count_records,
                                                    Diagnostics& diagnostics);

}  // namespace proflens
