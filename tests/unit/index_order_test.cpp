#include "base/index_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace proflens {
namespace {

TEST(IndexOrder, AgreesWithAStableSort) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable test
  for (const size_t count : {0, 1, 100, 5000}) {
    for (const uint64_t mask : {0UL, 0x7UL, 0xff00'0000'00f0UL, 1UL << 63 | 1, UINT64_MAX}) {
      std::vector<std::pair<uint64_t, uint64_t>> items(count);
      for (auto& item : items) item = {random() & mask, random() % 3};
      std::vector<uint32_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](uint32_t index) { return items[index]; });

      IndexOrder order(count);
      order.sort_by([&](size_t index) { return items[index].second; });
      order.sort_by([&](size_t index) { return items[index].first; });
      for (size_t at = 0; at < count; ++at) ASSERT_EQ(order[at], expected[at]) << mask;
    }
  }
}

}  // namespace
}  // namespace proflens
