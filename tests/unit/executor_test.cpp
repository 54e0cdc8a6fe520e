#include "exec/executor.h"

#include <gmock/gmock.h>

#include <atomic>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <latch>
#include <set>
#include <stdexcept>

#include "exec/parallel.h"
#include "exec/timings.h"

namespace proflens {
namespace {

TEST(Executor, NestedLoopsShareOneBudgetAndDoAllTheirWork) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::multiset<size_t> done;
  parallel_for(4, 10, [&](size_t hundreds) {
    parallel_for(4, 10, [&](size_t tens) {
      parallel_for(4, 10, [&](size_t ones) {
        std::this_thread::yield();
        const std::scoped_lock lock(mutex);
        threads.insert(std::this_thread::get_id());
        done.insert((100 * hundreds) + (10 * tens) + ones);
      });
    });
  });
  EXPECT_LE(threads.size(), 4U);
  EXPECT_EQ(done.size(), 1000U);
  EXPECT_EQ(std::set(done.begin(), done.end()).size(), 1000U);
}

// The second task's inner loop would take for ever.
TEST(Executor, AFailureCancelsLaterTasksAndTheirLoops) {
  std::latch both_began(2);
  const auto run = [&] {
    parallel_for(2, 2, [&](size_t index) {
      both_began.arrive_and_wait();
      if (index == 0) throw std::runtime_error("the first");
      parallel_for(2, SIZE_MAX / 2, [](size_t) {});
    });
  };
  EXPECT_THAT(run, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("the first")));
}

// Each latch opens only if two tasks run at once, and the pool has one thread besides the caller.
TEST(Executor, AThreadThatWaitsJoinsTheLoopsOfItsHelper) {
  const std::thread::id caller = std::this_thread::get_id();
  std::latch outer(2);
  std::latch inner(2);
  std::atomic<int> on_caller = 0;
  parallel_for(2, 2, [&](size_t /*index*/) {
    outer.arrive_and_wait();
    if (std::this_thread::get_id() == caller) return;
    parallel_for(2, 2, [&](size_t /*index*/) {
      inner.arrive_and_wait();
      on_caller += std::this_thread::get_id() == caller ? 1 : 0;
    });
  });
  EXPECT_EQ(on_caller, 1);
}

class CgroupQuota : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void save(const std::string& path, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << content;
  }

  std::string root_ = testing::TempDir() + "cgroup_root_" + std::to_string(getpid());
};

TEST_F(CgroupQuota, IsTheLeastOfAllAncestorsRoundedUp) {
  EXPECT_EQ(cgroup_cpu_quota(root_), std::nullopt);
  save("/proc/self/cgroup", "0::/a/b\n");
  save("/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root_), std::nullopt);
  save("/sys/fs/cgroup/cpu.max", "800000 100000\n");
  save("/sys/fs/cgroup/a/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_cpu_quota(root_), 3U);
}

TEST_F(CgroupQuota, OfVersion1InAContainer) {
  save("/proc/self/cgroup", "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n");
  save("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  save("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_cpu_quota(root_), std::nullopt);
  save("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cgroup_cpu_quota(root_), 1U);
}

// By the thread's own clock, which other load on the machine does not advance.
void burn_milliseconds(int64_t count) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
  };
  for (const int64_t end = now() + (count * 1'000'000); now() < end;) continue;
}

TEST(Timings, OnlyTheLongestOfTasksThatCouldRunAtOnceIsSerial) {
  start_timings();
  {
    const Pass pass("mixed");
    burn_milliseconds(10);
    parallel_for(4, 20, [](size_t /*index*/) { burn_milliseconds(10); });
    in_order(4, 5, [](size_t index) { return index; }, [](size_t) { burn_milliseconds(4); });
  }
  const std::vector<PassTimes> passes = finish_timings();
  ASSERT_THAT(passes, testing::SizeIs(2));
  EXPECT_EQ(passes[0].name, "mixed");
  EXPECT_GE(passes[0].serial_ns, (10 + 10 + 20) * 1'000'000);
  EXPECT_GE(passes[0].cpu_ns - passes[0].serial_ns, 100'000'000);
}

}  // namespace
}  // namespace proflens
