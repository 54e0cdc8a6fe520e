#pragma once

#include <string>

#include "read/perf/header.h"

namespace proflens {

// The text of `perf report --header-only` and of `perf report --stats`.
std::string header_text(const PerfHeader& header);
std::string record_counts_text(const PerfHeader& header);

}  // namespace proflens
