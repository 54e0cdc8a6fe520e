#include "exec/pipeline.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace proflens {
namespace {

class PipelineTest : public testing::TestWithParam<unsigned> {};

TEST_P(PipelineTest, ItemsFinishInOrderAndEverySpawnedTaskRunsOnce) {
  constexpr size_t count = 1000;
  Pipeline pipeline(GetParam());
  std::vector<size_t> squares(pipeline.slots());
  std::vector<size_t> finished;
  std::vector<size_t> sums(GetParam());  // unguarded, since no two tasks share a worker's number
  pipeline.run({.start = [](size_t item) { return item < count; },
                .work = [&](size_t item) { squares[item % squares.size()] = item * item; },
                .finish =
                    [&](size_t item) {
                      finished.push_back(item);
                      const size_t square = squares[item % squares.size()];
                      pipeline.spawn([&sums, square](unsigned worker) { sums[worker] += square; });
                      return true;
                    }});
  pipeline.drain();
  EXPECT_EQ(finished.size(), count);
  EXPECT_TRUE(std::ranges::is_sorted(finished));
  EXPECT_EQ(std::reduce(sums.begin(), sums.end()), (count - 1) * count * ((2 * count) - 1) / 6);
}

TEST_P(PipelineTest, AFailureIsThrownInItsTurn) {
  Pipeline pipeline(GetParam());
  size_t finished = 0;
  const auto work = [](size_t item) {
    if (item >= 40) throw std::runtime_error(std::to_string(item));
  };
  const auto run = [&] {
    pipeline.run({.start = [](size_t) { return true; },
                  .work = work,
                  .finish = [&](size_t) { return ++finished > 0; }});
  };
  EXPECT_THAT(run, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("40")));
  EXPECT_EQ(finished, 40U);
}

TEST_P(PipelineTest, OfSeveralSpawnedTasksThatFailTheEarliestIsReported) {
  Pipeline pipeline(GetParam());
  const auto run = [&] {
    for (int task = 0; task < 100; ++task) {
      pipeline.spawn([task](unsigned) {
        if (task >= 7) throw std::runtime_error(std::to_string(task));
      });
    }
    pipeline.drain();
  };
  EXPECT_THAT(run, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("7")));
}

INSTANTIATE_TEST_SUITE_P(Jobs, PipelineTest, testing::Values(1, 2, 16));

}  // namespace
}  // namespace proflens
