#include "record/kernel/wait_catcher.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace proflens {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class WaitCatcherTest : public testing::Test {
 protected:
  void switches(uint16_t misc, uint64_t time) {
    catcher.note({.type = RecordType::context_switch, .misc = misc, .origin = {1, 2, time}});
  }
  static std::vector<std::string> texts_of(const std::vector<KernelRecord>& records) {
    std::vector<std::string> texts;
    texts.reserve(records.size());
    for (const KernelRecord& record : records) {
      texts.push_back(record.state
                          ? fmt::format("stack of {} at {}", record.state->ip, record.origin.time)
                          : fmt::format("out at {}", record.origin.time));
    }
    return texts;
  }
  std::vector<std::string> pass_at(uint64_t time) {
    now = time;
    return texts_of(catcher.finish_pass());
  }

  static constexpr uint16_t in = 0;
  uint64_t now = 0;
  bool is_asleep = true;
  // Each stack tells when it was read.
  WaitCatcher catcher{1, true,
                      [this](int32_t) {
                        return is_asleep ? std::make_unique<SampledState>(
                                               SampledState{.ip = now, .registers = Registers()})
                                         : nullptr;
                      },
                      [this] { return now; }};
};

TEST_F(WaitCatcherTest, AStackThatWasReadDuringAWaitIsThatWaits) {
  switches(misc_switch_out, 10);
  EXPECT_THAT(pass_at(12), IsEmpty());
  switches(in, 15);
  EXPECT_THAT(pass_at(16), ElementsAre("stack of 12 at 10"));
  EXPECT_FALSE(catcher.has_work());
}

TEST_F(WaitCatcherTest, AStackIsDroppedIfTheThreadHadRunBeforeItWasRead) {
  switches(misc_switch_out, 10);
  pass_at(14);
  switches(misc_switch_out, 13);  // the ring of its next CPU is read first
  switches(in, 11);
  EXPECT_THAT(pass_at(16), IsEmpty());
  EXPECT_THAT(pass_at(18), ElementsAre("stack of 16 at 13"));
}

TEST_F(WaitCatcherTest, NeitherAWaitThatIsOverNorAPreemptionGetsAStack) {
  switches(misc_switch_out, 10);
  switches(in, 11);
  pass_at(12);
  switches(misc_switch_out | misc_preempted, 13);
  EXPECT_THAT(pass_at(14), IsEmpty());
  EXPECT_THAT(pass_at(15), IsEmpty());
}

TEST_F(WaitCatcherTest, AThreadThatSleptBeforeWeCameWaitsFromThenToTheEnd) {
  catcher.add_thread(1, 2);
  pass_at(5);
  EXPECT_THAT(pass_at(6), ElementsAre("out at 5", "stack of 5 at 5"));
  now = 90;
  EXPECT_THAT(texts_of(catcher.finish_last_pass()), ElementsAre("out at 90"));
}

TEST_F(WaitCatcherTest, AThreadThatRanAllTheTimeNeverWaits) {
  is_asleep = false;
  catcher.add_thread(1, 2);
  pass_at(5);
  EXPECT_THAT(catcher.finish_last_pass(), IsEmpty());
}

}  // namespace
}  // namespace proflens
