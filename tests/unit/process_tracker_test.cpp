// What is inherited and what is shared follows fork(2), clone(2) and mmap(2).
#include <gtest/gtest.h>

#include "unit/tracked_recording.h"

namespace proflens {
namespace {

struct Tracking : testing::Test, TrackedRecording {
  std::string name_at(uint64_t time, ThreadIds thread) {
    return tracker.task(state_at(time, thread).task).comm;
  }
  std::string module_at(uint64_t time, ThreadIds thread, uint64_t address,
                        CpuMode mode = CpuMode::user) {
    const MemoryMapping* mapping = state_at(time, thread).space(mode).find(address);
    return mapping != nullptr ? mapping->module->module.name : "none";
  }
};

TEST_F(Tracking, ASampleHasTheNameOfItsMoment) {
  comm(10, {5}, "sh");
  comm(20, {5}, "make");
  EXPECT_EQ(name_at(20, {5}), "make");
  EXPECT_EQ(name_at(19, {5}), "sh");
  EXPECT_EQ(name_at(1, {5}), "sh");
  EXPECT_EQ(tracker.task(tracker.last_task(state_at(1, {5}).task)).comm, "make");
}

TEST_F(Tracking, UnnamedThreadsAreCalledAsPerfCallsThem) {
  EXPECT_EQ(name_at(1, {0}), "swapper");
  EXPECT_EQ(name_at(1, {5, 6}), ":6");
}

TEST_F(Tracking, AForkCopiesNameAndMemoryAndThenTheyPart) {
  comm(1, {5}, "sh");
  mmap(2, {5}, {0x1000, 0x1000}, "/bin/sh");
  fork(3, {5}, {6});
  mmap(4, {5}, {0x2000, 0x1000}, "/lib/parent.so");
  mmap(5, {6}, {0x3000, 0x1000}, "/lib/child.so");
  EXPECT_EQ(name_at(9, {6}), "sh");
  EXPECT_EQ(module_at(9, {6}, 0x1000), "sh");
  EXPECT_EQ(module_at(9, {6}, 0x2000), "none");
  EXPECT_EQ(module_at(9, {5}, 0x3000), "none");
  EXPECT_EQ(state_at(9, {5}).same_named, state_at(9, {6}).same_named);
}

TEST_F(Tracking, ThreadsShareMemoryButNotNames) {
  comm(1, {5}, "server");
  fork(2, {5}, {5, 6});
  comm(3, {5, 6}, "worker");
  mmap(4, {5, 6}, {0x1000, 0x1000}, "/lib/plugin.so");
  EXPECT_EQ(module_at(4, {5}, 0x1000), "plugin.so");
  EXPECT_EQ(module_at(4, {5, 7}, 0x1000), "plugin.so");  // its fork was not recorded
  EXPECT_EQ(name_at(4, {5}), "server");
  EXPECT_EQ(name_at(4, {5, 6}), "worker");
}

// perf announces a process that was running already with a fork, and lists its mappings after it.
TEST_F(Tracking, AForkThatPerfMadeUpCopiesNoMemory) {
  constexpr uint16_t fork_exec = 1 << 13;
  mmap(1, {5}, {0x1000, 0x1000}, "/bin/sh");
  fork(2, {5}, {6}, fork_exec);
  EXPECT_EQ(module_at(3, {6}, 0x1000), "none");
}

TEST_F(Tracking, AReusedIdIsANewProcess) {
  comm(1, {1}, "init");
  comm(1, {5}, "old");
  mmap(2, {5}, {0x1000, 0x1000}, "/bin/old");
  fork(10, {1}, {5});
  EXPECT_EQ(name_at(10, {5}), "init");
  EXPECT_EQ(module_at(10, {5}, 0x1000), "none");
  EXPECT_EQ(name_at(9, {5}), "old");
  EXPECT_EQ(module_at(9, {5}, 0x1000), "old");
}

TEST_F(Tracking, AMappingReplacesOnlyWhatItCoversAndOnlyFromThenOn) {
  mmap(10, {5}, {0x1000, 0x3000}, "/lib/a.so");
  mmap(20, {5}, {0x2000, 0x1000}, "/lib/b.so");
  EXPECT_EQ(module_at(20, {5}, 0x1fff), "a.so");
  EXPECT_EQ(module_at(20, {5}, 0x2000), "b.so");
  EXPECT_EQ(module_at(20, {5}, 0x3000), "a.so");
  EXPECT_EQ(module_at(20, {5}, 0x4000), "none");
  EXPECT_EQ(module_at(19, {5}, 0x2000), "a.so");
  EXPECT_EQ(module_at(9, {5}, 0x2000), "none");
}

TEST_F(Tracking, AStateHoldsBetweenTheNearestChangesToItsThread) {
  comm(1, {5}, "sh");
  mmap(10, {5}, {0x1000, 0x1000}, "/lib/a.so");
  mmap(15, {6}, {0x1000, 0x1000}, "/lib/other.so");
  comm(20, {5}, "make");
  mmap(30, {5}, {0x2000, 0x1000}, "/lib/b.so");
  state_at(12, {5});
  EXPECT_EQ(holds.from.time, 10U);
  EXPECT_EQ(holds.until.time, 20U);
  state_at(20, {5});
  EXPECT_EQ(holds.from.time, 20U);
  EXPECT_EQ(holds.until.time, 30U);
}

TEST_F(Tracking, AllProcessesSeeTheKernelAndItsBpfProgramsWhileTheyAreLoaded) {
  constexpr uint64_t text = 0xffffffff81000000;
  constexpr uint64_t program = 0xffffffffc0000000;
  constexpr uint16_t unregister = 1;
  mmap(0, {-1, 0}, {text, 0x1000}, "[kernel.kallsyms]_text", CpuMode::kernel);
  ksymbol(10, program, 64, "bpf_prog_1");
  ksymbol(20, program, 64, "bpf_prog_1", unregister);
  EXPECT_EQ(module_at(1, {5}, text, CpuMode::kernel), "[kernel.kallsyms]");
  EXPECT_EQ(module_at(1, {5}, text, CpuMode::user), "none");
  EXPECT_EQ(module_at(19, {6}, program + 63, CpuMode::kernel), "bpf_prog_1");
  EXPECT_EQ(module_at(20, {6}, program + 63, CpuMode::kernel), "none");
}

TEST_F(Tracking, ARecordThatIsCutShortIsAnError) {
  EXPECT_THROW(apply(1, RecordType::fork, 0, bytes_of(5, 5)), Error);
}

}  // namespace
}  // namespace proflens
