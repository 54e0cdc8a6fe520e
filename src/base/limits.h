#pragma once

#include <cstddef>
#include <cstdint>

// Bounds on input, far above real use. docs/limits.md lists them.
namespace proflens::limits {

inline constexpr uint64_t whole_input_bytes = uint64_t{4} << 30;  // formats parsed in memory
inline constexpr size_t line_bytes = size_t{64} << 20;
inline constexpr size_t name_bytes = size_t{1} << 20;
inline constexpr size_t stack_depth = size_t{1} << 20;
inline constexpr int64_t time_ns = int64_t{1} << 62;  // so that two can be added

}  // namespace proflens::limits
