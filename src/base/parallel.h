#pragma once

#include <cstddef>
#include <functional>

namespace proflens {

// The processors that this process may run on.
unsigned available_cores();

// Calls `body(index)` for each index below `count` on up to `jobs` threads, the caller's included.
// Of several failures, that of the lowest index is rethrown, so errors do not depend on timing.
void parallel_for(unsigned jobs, size_t count, const std::function<void(size_t)>& body);

// Splits the indexes below `count` into `parts` even ranges, each with a thread of its own.
void parallel_ranges(unsigned parts, size_t count,
                     const std::function<void(size_t part, size_t begin, size_t end)>& body);

}  // namespace proflens
