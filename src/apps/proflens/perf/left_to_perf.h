// What perf has and proflens has not. Each is refused with what to use instead.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace proflens {

// Both throw UsageError, or do nothing.
void refuse_command_of_perf(std::string_view name);
void refuse_flags_of_perf(std::string_view command, std::span<const std::string> arguments);

}  // namespace proflens
