#include "base/common_bytes.h"

#include <gtest/gtest.h>

#include <vector>

namespace proflens {
namespace {

// The runs have their own allocations, so that a sanitizer sees any read beyond them.
TEST(CommonBytes, FindADifferenceAtEveryPlaceInRunsOfEverySize) {
  for (size_t size = 0; size <= 100; ++size) {
    const std::vector<char> left(size, 'a');
    for (size_t place = 0; place <= size; ++place) {
      std::vector<char> right = left;
      if (place < size) right[place] = 'b';
      EXPECT_EQ(common_prefix_size(left.data(), right.data(), size), place);
      EXPECT_EQ(common_suffix_size(left.data() + size, right.data() + size, size),
                place < size ? size - place - 1 : size);
    }
  }
}

}  // namespace
}  // namespace proflens
