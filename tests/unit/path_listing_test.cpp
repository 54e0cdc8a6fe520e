#include <gtest/gtest.h>

#include "query/call_tree/path_profile.h"

namespace proflens {
namespace {

TEST(PathListing, NamesakesThatMayCallEachOtherCountOnce) {
  FlatProfile listing{.total = 100, .has_self = true, .has_inclusive = true};
  const auto add = [&](std::string_view file, Weight self, Weight inclusive) {
    listing.entries.add({.name = listing.strings.intern("f"),
                         .file = listing.strings.intern(file),
                         .self = self,
                         .inclusive = inclusive});
  };
  add("a.c", 10, 40);
  add("b.c", 30, 30);
  const PathProfile paths = path_profile(listing);
  EXPECT_EQ(paths.series[0].listed_inclusive[paths.key_of_function.back()], 40);
}

}  // namespace
}  // namespace proflens
