// perf's syntax for --time and --cpu. Both throw UsageError.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/read_options.h"

namespace proflens {

// Seconds, "START,STOP" with either left out and blanks between several ranges; or shares of the
// recording, "10%/2" (the second tenth), "0%-10%" or "10%", with commas between several.
std::vector<TimeRange> parse_time_ranges(std::string_view text);
// "0,2-5", as an ascending list.
std::vector<int32_t> parse_cpu_list(std::string_view text);

}  // namespace proflens
