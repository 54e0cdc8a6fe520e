#include <gmock/gmock.h>

#include <atomic>
#include <stdexcept>

#include "exec/parallel.h"

namespace proflens {
namespace {

TEST(InOrder, TakesAllInOrderAndHoldsFew) {
  for (const unsigned jobs : {1U, 2U, 7U}) {
    std::atomic<size_t> held = 0;
    size_t due = 0;
    in_order(
        jobs, 500,
        [&](size_t index) {
          EXPECT_LE(++held, jobs);
          return index;
        },
        [&](size_t index) {
          EXPECT_EQ(index, due++);
          --held;
        });
    EXPECT_EQ(due, 500);
  }
}

TEST(InOrder, TakesWhatCameBeforeTheFirstFailure) {
  for (const bool fails_to_take : {false, true}) {
    size_t taken = 0;
    const auto fail_from_40 = [](size_t index) {
      if (index >= 40) throw std::runtime_error(std::to_string(index));
    };
    const auto run = [&] {
      make_and_take_in_order(
          5, 500, 9, [&](size_t index) { fail_from_40(fails_to_take ? 0 : index); },
          [&](size_t index) {
            fail_from_40(index);
            ++taken;
          });
    };
    EXPECT_THAT(run, testing::ThrowsMessage<std::runtime_error>("40"));
    EXPECT_EQ(taken, 40);
  }
}

}  // namespace
}  // namespace proflens
