// How far two runs of bytes agree, which memcmp does not tell. Call chains that follow each other
// share hundreds of bytes, so these use AVX2 where the processor has it.
#pragma once

#include <cstddef>

namespace proflens {

// Both look at no more than `most` bytes of each run.
size_t common_prefix_size(const void* left, const void* right, size_t most);
size_t common_suffix_size(const void* left_end, const void* right_end, size_t most);

}  // namespace proflens
