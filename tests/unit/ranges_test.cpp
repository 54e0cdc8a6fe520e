#include "query/ranges.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace proflens {
namespace {

TEST(TimeRanges, SecondsAreExact) {
  const auto ranges = parse_time_ranges("12345678.000000001,12345679.5 ,2 7,");
  ASSERT_EQ(ranges.size(), 3U);
  EXPECT_EQ(ranges[0].first, 12'345'678'000'000'001U);
  EXPECT_EQ(ranges[0].last, 12'345'679'500'000'000U);
  EXPECT_EQ(ranges[1].first, 0U);
  EXPECT_EQ(ranges[2].last, UINT64_MAX);
}

TEST(TimeRanges, SharesOfTheRecording) {
  const auto ranges = parse_time_ranges("10%/2,50%-75%");
  ASSERT_EQ(ranges.size(), 2U);
  EXPECT_TRUE(ranges[0].relative);
  EXPECT_DOUBLE_EQ(ranges[0].first_share, 0.1);
  EXPECT_DOUBLE_EQ(ranges[0].last_share, 0.2);
  EXPECT_DOUBLE_EQ(ranges[1].first_share, 0.5);
  EXPECT_DOUBLE_EQ(ranges[1].last_share, 0.75);
}

TEST(TimeRanges, RefusesWhatIsNoRange) {
  for (const char* text : {"", "2,1", "1,2,3", "-1,2", "1.0000000001,", "x", "10%/0", "10%/11",
                           "20%-10%", "0%-101%", "10%,3"}) {
    EXPECT_THROW(parse_time_ranges(text), UsageError) << text;
  }
}

TEST(CpuList, ExpandsRanges) {
  EXPECT_THAT(parse_cpu_list("7,0,2-4,3"), testing::ElementsAre(0, 2, 3, 4, 7));
  for (const char* text : {"", "1,", "-1", "3-1", "1-2-3", "0-99999999"}) {
    EXPECT_THROW(parse_cpu_list(text), UsageError) << text;
  }
}

}  // namespace
}  // namespace proflens
