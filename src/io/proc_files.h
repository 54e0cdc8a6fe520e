// The files of /proc and /sys. A process may end at any time, or not be ours to look at, and then
// the answers are empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

// All of it, or at least its first `enough` bytes.
std::string read_kernel_file(const std::string& path, size_t enough = SIZE_MAX);
// Such as the pids in /proc, in rising order.
std::vector<int32_t> numbered_entries(const std::string& folder);
// The last number of a line of /proc/PID/status. Of "NSpid:", that is the pid in the innermost
// namespace.
std::optional<int32_t> status_number(std::string_view status, std::string_view key);

}  // namespace proflens
