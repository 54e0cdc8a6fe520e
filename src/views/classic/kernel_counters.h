#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace proflens {

// Zeroes the counters of /proc/profile at `path`, and sets the timer's multiplier if one is given.
void reset_kernel_counters(const std::string& path, std::optional<int32_t> multiplier);

}  // namespace proflens
