#pragma once

#include <memory>
#include <string>

#include "base/diagnostics.h"
#include "base/input.h"
#include "read/perf/header.h"

namespace proflens {

// A recording's header, without making a profile. Counting its records takes a pass over the data.
std::shared_ptr<const PerfHeader> inspect_recording(Input& input, bool count_records,
                                                    Diagnostics& diagnostics);

// The text of `perf report --header-only` and of `perf report --stats`.
std::string header_text(const PerfHeader& header);
std::string record_counts_text(const PerfHeader& header);

}  // namespace proflens
