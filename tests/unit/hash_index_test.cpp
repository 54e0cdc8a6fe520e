#include "base/hash_index.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/string_pool.h"

namespace proflens {
namespace {

TEST(HashIndex, AgreesWithAMapWhenHashesCollide) {
  std::mt19937 random(1);
  HashIndex<StringId> index;
  IdVector<StringId, uint32_t> values;
  std::map<uint32_t, StringId> expected;
  for (int turn = 0; turn < 5000; ++turn) {
    const auto value = static_cast<uint32_t>(random() % 1000);
    const uint32_t hash = ~(value % 50);  // near the end, so that searches wrap around
    const auto is_value = [&](StringId id) { return values[id] == value; };
    const auto [entry, is_new] = expected.try_emplace(value, id_at<StringId>(expected.size()));
    ASSERT_EQ(index.find(hash, is_value), is_new ? no_id<StringId> : entry->second);
    ASSERT_EQ(index.find_or_add(hash, is_value, [&] { return values.add(value); }), entry->second);
  }
}

TEST(StringPool, InternsAnotherPoolInItsOrder) {
  StringPool evens;
  StringPool all;
  for (int number = 0; number < 200; ++number) {
    all.intern(std::to_string(number));
    if (number % 2 == 0) evens.intern(std::to_string(number));
  }
  const auto ids = evens.intern_all(all);
  EXPECT_EQ(evens.size(), 201);
  for (size_t number = 0; number < 200; ++number) {
    const StringId id = ids[id_at<StringId>(number + 1)];
    EXPECT_EQ(evens[id], std::to_string(number));
    EXPECT_EQ(index_of(id), 1 + (number / 2) + (100 * (number % 2)));
  }
}

}  // namespace
}  // namespace proflens
