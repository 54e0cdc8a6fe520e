#include "record/stacks/deep_stacks.h"

#include <gmock/gmock.h>

#include "record/stacks/frame_pointers.h"

namespace proflens {
namespace {

// Each byte of a stack is a frame, leaf first, and '$' is the thread's entry. 'R' is 'r' with other
// data.
class DeepStacksTest : public testing::Test {
 protected:
  static constexpr uint64_t top = 0x1000;
  static constexpr uint64_t start = 1000 * millisecond;
  static std::string called_by(char caller) { return std::string(40, 'r') + caller + '$'; }

  // The chain of a sample at 20 ms, if the thread's stack at each millisecond is as given.
  std::string completed(const std::function<std::string(uint64_t)>& stack_at,
                        uint64_t first_look = 0) {
    const std::string copy(32, 'r');
    const std::vector<uint64_t> cut(copy.begin(), copy.end());
    std::vector<uint64_t> frames;
    const auto unwind = [&](const StackDump& stack) {
      frames.assign(stack.bytes.begin(), stack.bytes.end());
      std::ranges::replace(frames, uint64_t{'R'}, uint64_t{'r'});
      return UnwoundStack{frames,
                          stack.bytes.ends_with('$') ? StackEnd::complete : StackEnd::unreadable};
    };
    const DeepStacks::CutSample sample{1,
                                       start + (20 * millisecond),
                                       {top - 42, copy, true},
                                       cut,
                                       unwind,
                                       [](uint64_t call, uint64_t) { return call != '?'; }};
    uint64_t time = first_look;
    do {
      memory = stack_at(time);
      stacks.note_depth(1, start + (time * millisecond), is_shallow_at(time) ? top - 2 : top - 42);
      if (time <= no_views_between.first || time >= no_views_between.second) {
        stacks.take_views(start + (time * millisecond), sample.time);
      }
    } while (stacks.watch(sample, start + (time++ * millisecond)));
    const std::vector<uint64_t> chain = stacks.complete(sample);
    return {chain.begin(), chain.end()};
  }

  std::string memory;
  std::pair<uint64_t, uint64_t> no_views_between;
  std::optional<uint64_t> asleep_at;
  std::function<bool(uint64_t)> is_shallow_at = [](uint64_t) { return false; };
  DeepStacks stacks{{[](int32_t, uint64_t) { return top; },
                     [this](int32_t, uint64_t, size_t) { return memory; },
                     [this](int32_t) { return asleep_at; }}};
};

TEST_F(DeepStacksTest, SteadyCallersCompleteASample) {
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }), called_by('a'));
}

TEST_F(DeepStacksTest, ALaterChangeDoesNotMatter) {
  EXPECT_EQ(completed([](uint64_t time) { return called_by(time < 40 ? 'a' : 'b'); }),
            called_by('a'));
}

TEST_F(DeepStacksTest, AChangeAroundTheSampleLeavesItCut) {
  EXPECT_EQ(completed([](uint64_t time) { return called_by(time < 20 ? 'a' : 'b'); }), "");
}

TEST_F(DeepStacksTest, CallersThatChangeAndChangeBackAreNotTrustedAtAll) {
  EXPECT_EQ(completed([](uint64_t time) { return called_by(time == 60 ? 'b' : 'a'); }), "");
  EXPECT_FALSE(stacks.is_watching());
}

TEST_F(DeepStacksTest, AViewMustAgreeWithTheOuterFramesOfTheCopy) {
  EXPECT_EQ(completed([](uint64_t) { return called_by('a').replace(30, 1, "x"); }), "");
}

TEST_F(DeepStacksTest, ViewsOfAThreadThatHasReturnedAreOfNoUse) {
  is_shallow_at = [](uint64_t time) { return time != 20; };
  EXPECT_EQ(completed([](uint64_t) { return called_by('b'); }), "");
}

TEST_F(DeepStacksTest, AViewWithACallThatLeadsElsewhereIsNoChange) {
  const auto stack_at = [](uint64_t time) {
    return called_by(time < 3 || time / 8 == 5 ? '?' : 'a');
  };
  EXPECT_EQ(completed(stack_at), called_by('a'));
}

TEST_F(DeepStacksTest, SuchAViewNextToTheSampleLeavesItCut) {
  EXPECT_EQ(completed([](uint64_t time) { return called_by(time / 8 == 2 ? '?' : 'a'); }), "");
}

TEST_F(DeepStacksTest, TheSameCallsWithOtherDataAreAnotherDescent) {
  EXPECT_EQ(completed([](uint64_t) { return called_by('a').replace(30, 1, "R"); }), "");
}

TEST_F(DeepStacksTest, AThreadThatLeftBetweenTwoViewsMayHaveComeBackAnotherWay) {
  no_views_between = {10, 30};
  is_shallow_at = [](uint64_t time) { return time == 15; };
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }), "");
}

TEST_F(DeepStacksTest, AThreadThatStayedNeedsNoCloseViews) {
  no_views_between = {10, 30};
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }), called_by('a'));
}

TEST_F(DeepStacksTest, AThreadThatStillSleepsThereNeedsNoEarlierView) {
  asleep_at = top - 42;
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }, 30), called_by('a'));
}

TEST_F(DeepStacksTest, LaterViewsAloneAreNotEnough) {
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }, 30), "");
}

TEST_F(DeepStacksTest, AnEarlierSampleServesAsTheViewBefore) {
  stacks.remember(1, start + (19 * millisecond), top - 32, called_by('a').substr(10));
  EXPECT_EQ(completed([](uint64_t) { return called_by('a'); }, 30), called_by('a'));
}

TEST_F(DeepStacksTest, AThreadThatMayNotBeReadIsNotWaitedFor) {
  EXPECT_EQ(completed([](uint64_t time) { return time == 0 ? "" : called_by('a'); }), "");
}

// Code from 100 to 199 has a frame pointer, that below has none, and above there is no code.
std::vector<uint64_t> extended_chain(std::vector<uint64_t> chain,
                                     const std::vector<uint64_t>& walk) {
  static constexpr UnwindRule with{.kind = UnwindRule::Kind::simple, .cfa_register = 6};
  static constexpr UnwindRule without{.kind = UnwindRule::Kind::simple, .cfa_register = 7};
  static constexpr UnwindRule nothing;
  extend_by_frame_pointers(chain, walk, [](uint64_t address) {
    const UnwindRule& rule = address >= 100 ? with : without;
    return frame_pointer_under(address >= 200 ? nothing : rule, x86_64_arch, false);
  });
  return chain;
}

TEST(FramePointers, ExtendAChainOnlyAsFarAsTheyCanBeTrusted) {
  using testing::ElementsAre;
  EXPECT_THAT(extended_chain({100, 110}, {100, 111, 121, 51, 131}), ElementsAre(100, 110, 120, 50));
  EXPECT_THAT(extended_chain({10, 110, 110}, {10, 111, 121, 999}), ElementsAre(10, 110, 110, 120));
  EXPECT_THAT(extended_chain({100, 110}, {100, 151, 121}), ElementsAre(100, 110));
  EXPECT_THAT(extended_chain({100, 10}, {100, 11, 121}), ElementsAre(100, 10));
}

}  // namespace
}  // namespace proflens
