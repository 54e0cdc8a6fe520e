#include "read/perf/address_space.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace proflens {
namespace {

// The oracle paints an array. Every old version must stay as it was, too.
TEST(AddressSpace, EveryVersionEqualsAPaintedArray) {
  constexpr uint64_t size = 200;
  using Painted = std::array<const MemoryMapping*, size>;
  const std::array<MemoryMapping, 5> regions{};
  std::mt19937 random(1);
  Arena arena;
  std::vector<std::pair<AddressSpace, Painted>> versions(1);
  for (int change = 0; change < 500; ++change) {
    auto [space, painted] = versions[versions.size() - 1 - (random() % 3 % versions.size())];
    const uint64_t start = random() % size;
    const uint64_t end = std::min(size, start + (random() % 30));
    const MemoryMapping* region = random() % 6 == 0 ? nullptr : &regions[random() % regions.size()];
    std::fill(painted.begin() + start, painted.begin() + end, region);
    versions.emplace_back(space.with(start, end, region, arena), painted);
  }
  for (const auto& [space, painted] : versions) {
    for (uint64_t address = 0; address < size; ++address) {
      ASSERT_EQ(space.find(address), painted[address]) << address;
    }
  }
}

}  // namespace
}  // namespace proflens
