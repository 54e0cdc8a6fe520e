// From made-up rings to a file. No test records a whole machine or a hardware event, so this is
// where those are tested.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "load/loader.h"
#include "record/kernel/refusal.h"
#include "record/kernel/ring_reader.h"
#include "record/round_builder.h"
#include "unit/made_up_ring.h"

namespace proflens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<uint64_t> chain_in_user{PERF_CONTEXT_USER, 0x1000};

TEST(Ring, GivesEachRecordOnceWhereverItWraps) {
  MadeUpRing kernel({}, 256);
  Ring ring = kernel.event_ring().ring;
  std::mt19937 random(1);
  std::vector<std::string> written;
  std::vector<std::string> seen;
  for (int step = 0; step < 2000; ++step) {
    std::string body(8 * (random() % 32), '\0');
    for (char& byte : body) byte = static_cast<char>(random());
    if (kernel.write(RecordType::comm, 0, body)) written.push_back(body);
    if (random() % 2 == 0 && step < 1999) continue;
    ring.drain([&](const Record& record) { seen.emplace_back(record.body); });
    EXPECT_EQ(kernel.control.data_tail, kernel.control.data_head);
  }
  EXPECT_GT(written.size(), 1000U);
  EXPECT_EQ(seen, written);
}

TEST(Ring, RefusesARecordOfNoSize) {
  MadeUpRing kernel({}, 256);
  kernel.control.data_head = 8;
  EXPECT_THROW(kernel.event_ring().ring.drain([](const Record&) {}), Error);
}

// Two CPUs' samples, and one ring of changes.
class RingPassesTest : public testing::Test {
 protected:
  explicit RingPassesTest(const RecordOptions& options = {})
      : plan(plan_events(options, {}, 1 << 20, own_recording_mark)) {
    for (MadeUpRing* ring : {&changes, &first_cpu, &second_cpu})
      rings.push_back(ring->event_ring());
  }

  static KernelRecord at_time(uint64_t time, KernelRecord record) {
    record.origin.time = time;
    return record;
  }
  static std::vector<KernelRecord> take_ready(RecordQueue& queue) {
    std::vector<KernelRecord> records;
    for (queue.collect(); queue.front() != nullptr; queue.pop())
      records.push_back(std::move(*queue.front()));
    return records;
  }
  static std::vector<uint64_t> ready_times(RecordQueue& queue) {
    std::vector<uint64_t> times;
    for (const KernelRecord& record : take_ready(queue)) times.push_back(record.origin.time);
    return times;
  }

  EventPlan plan;
  MadeUpRing changes{plan.opened.back(), 1 << 16};
  MadeUpRing first_cpu{plan.opened.front(), 1 << 20};
  MadeUpRing second_cpu{plan.opened.front(), 1 << 20};
  std::vector<EventRing> rings;
};

TEST_F(RingPassesTest, RecordsComeInOrderOnceNoneCanPrecedeThem) {
  RecordQueue queue(1 << 20);
  RingPasses passes(rings, queue, nullptr, false);
  for (const uint64_t time : {5, 9, 12}) first_cpu.write_sample({1, 1, time}, chain_in_user);
  second_cpu.write_sample({1, 2, 8}, chain_in_user);
  changes.write(at_time(7, made_up_name(1, 2, "worker")));
  passes.pass(10);
  EXPECT_THAT(ready_times(queue), ElementsAre(5, 7, 8, 9));
  changes.write(at_time(11, made_up_name(1, 1, "late")));
  first_cpu.write_sample({1, 1, 30}, chain_in_user);
  passes.pass(1);  // a clock that is behind
  EXPECT_THAT(ready_times(queue), ElementsAre(11, 12));
  passes.last_pass(2);
  EXPECT_THAT(ready_times(queue), ElementsAre(30));
}

TEST_F(RingPassesTest, AFullQueueCutsAndThenDropsSamplesButNoMap) {
  RecordQueue queue(100'000);
  RingPasses passes(rings, queue, nullptr, false);
  for (uint64_t time = 1; time <= 100; ++time) {
    first_cpu.write_sample({1, 1, time}, chain_in_user, 8000);
    changes.write(at_time(time, made_up_map({.pid = 1, .end = time, .path = "/lib"})));
  }
  passes.pass(100);
  std::map<std::string, uint64_t> counts;
  for (const KernelRecord& record : take_ready(queue)) {
    if (record.type == RecordType::mmap2) ++counts["maps"];
    if (record.type == RecordType::lost) counts["lost"] += lost_count_in(record);
    if (record.state) ++counts[record.state->stack.size() == 8000 ? "whole" : "cut"];
  }
  EXPECT_EQ(counts["maps"], 100U);
  EXPECT_EQ(counts["whole"] + counts["cut"] + counts["lost"], 100U);
  EXPECT_GT(std::min({counts["whole"], counts["cut"], counts["lost"]}), 5U);
  EXPECT_TRUE(queue.has_room_for(EventRole::samples));
}

TEST_F(RingPassesTest, AThreadWithTwoCountersCountsOnce) {
  RecordQueue queue(1 << 20);
  RingPasses passes(rings, queue, nullptr, true);
  for (const uint64_t time : {1, 2, 3, 4})
    first_cpu.write_sample({1, 7, time}, chain_in_user, 0, time % 2);
  first_cpu.write_sample({1, 8, 5}, chain_in_user, 0, 0);
  passes.pass(10);
  EXPECT_THAT(ready_times(queue), ElementsAre(1, 3, 5));
}

class WholeMachineTest : public RingPassesTest {
 protected:
  WholeMachineTest()
      : RingPassesTest({.target = {.all_cpus = true}, .events = parse_event_choices("cycles")}) {
    put("proc/kallsyms", "0000000000000000 A fixed_percpu_data\nffffffff81000000 T _text\n");
    put("proc/modules", "ext4 4096 1 - Live 0xffffffffc0400000 (E)\nhidden 4096 1 - Live 0x0\n");
    put("sys/devices/system/cpu/online", "0-1,4\n");
    for (const auto& [pid, parent] : {std::pair(7, 1), {8, 7}, {9, 1}, {10, 8}}) {
      put(fmt::format("proc/{}/status", pid),
          fmt::format("Tgid:\t{}\nPPid:\t{}\nNSpid:\t{}\t3\n", pid, parent, pid));
      put(fmt::format("proc/{0}/task/{0}/comm", pid), fmt::format("app {}\n", pid));
      put(fmt::format("proc/{0}/task/{0}/maps", pid),
          fmt::format("1000-2000 r-xp 00000000 fe:00 12   /no/such app {}\n2000-3000 rw-p 00000000 "
                      "00:00 0\n",
                      pid));
    }
  }
  ~WholeMachineTest() override { std::filesystem::remove_all(root); }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }

  const std::filesystem::path root = testing::TempDir() + fmt::format("machine-{}", getpid());
  const ProcFolder proc{root};
};

TEST_F(WholeMachineTest, ReadsWhatIsThere) {
  EXPECT_THAT(proc.online_cpus(), ElementsAre(0, 1, 4));
  EXPECT_THAT(proc.with_descendants({7}), ElementsAre(7, 8, 10));
  EXPECT_EQ(proc.inner_pid(9), 3);
  EXPECT_EQ(proc.process_of(99), std::nullopt);
}

TEST_F(WholeMachineTest, HardwareSamplesOfAllProcessesReachTheFile) {
  EXPECT_EQ(plan.opened.front().attribute.type, PERF_TYPE_HARDWARE);
  EXPECT_EQ(plan.opened.front().attribute.config, PERF_COUNT_HW_CPU_CYCLES);
  EXPECT_FALSE(plan.opened.front().attribute.has(AttributeFlag::enable_on_exec));
  first_cpu.write_sample({7, 7, 10, 0}, chain_in_user, 0, 1, 500);
  second_cpu.write_sample({9, 9, 11, 1}, chain_in_user, 0, 2, 70);
  second_cpu.write_sample({0, 0, 12, 1}, {PERF_CONTEXT_KERNEL, 0xffffffff81000010}, 0, 2, 3);
  first_cpu.write_sample({8, 8, 13, 0}, {PERF_CONTEXT_KERNEL, 0xffffffffc0400010}, 0, 1, 4000);
  first_cpu.write(KernelRecord{
      .type = RecordType::throttle, .origin = {8, 8, 14}, .body = std::string(24, '\0')});
  RecordQueue queue(1 << 20);
  RingPasses(rings, queue, nullptr, false).last_pass(20);

  Diagnostics diagnostics;
  FileCache cache("", 0, "", diagnostics);
  CodeFiles files(proc, cache, 0, diagnostics);
  RoundBuilder builder(1, {proc, files, cache}, {}, diagnostics);
  const auto add_all = [&](std::vector<KernelRecord> records) {
    for (KernelRecord& record : records) builder.add(record, std::nullopt);
  };
  add_all(proc.describe_kernel());
  for (const int32_t pid : proc.processes()) add_all(proc.describe_process(pid));
  builder.take_round();  // so the names must come from restate(), as for a live view
  add_all(take_ready(queue));

  const ScratchCopy file(pipe_head(plan.written, describing_features(plan.written, {}, "")) +
                         builder.restate() + builder.take_round().records);
  const auto profile =
      std::get<Profile>(Loader({}, diagnostics).load(file.path(), {.threads = true, .cpus = true}));
  std::vector<std::string> rows;
  for (const RowId row : profile.rows.ids()) {
    const Module& module =
        profile.modules[profile.mapping_of(profile.stack_of(row).front()).module];
    rows.push_back(fmt::format("{}|{}|{}|{}", profile.strings[profile.context_of(row).comm],
                               module.name, profile.context_of(row).cpu, profile.weight_of(row)));
  }
  EXPECT_EQ(profile.events.front().name, "cycles");
  EXPECT_EQ(profile.metadata.perf->record_counts.at(RecordType::throttle), 1U);
  EXPECT_THAT(
      rows, testing::UnorderedElementsAre("app 7|such app 7|0|500", "app 9|such app 9|1|70",
                                          "swapper|[kernel.kallsyms]|1|3", "app 8|[ext4]|0|4000"));
}

TEST(EventChoices, HaveTheKernelsNumbers) {
  const auto events = parse_event_choices("branch-misses:u,L1-dcache-load-misses/period=7/k,cs");
  EXPECT_EQ(std::tuple(events[0].type, events[0].config, events[0].user, events[0].kernel),
            std::tuple(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, true, false));
  EXPECT_EQ(std::tuple(events[1].type, events[1].config, events[1].rate->value, events[1].kernel),
            std::tuple(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_RESULT_MISS << 16, 7, true));
  EXPECT_EQ(events[2].config, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

TEST(EventPlans, AreWhatTheKernelsHeaderSays) {
  const KernelAbilities old_and_strict{false, false, false, 500};
  const EventPlan plan = plan_events({.target = {.held_child = 5}}, old_and_strict, 1 << 19, 0);
  const auto as_kernel_reads = [&](size_t event) {
    perf_event_attr attribute{};
    encode_attribute(plan.opened[event].attribute)
        .copy(reinterpret_cast<char*>(&attribute), sizeof attribute);
    return attribute;
  };
  const perf_event_attr samples = as_kernel_reads(0);
  EXPECT_TRUE(samples.freq && samples.exclude_kernel && samples.enable_on_exec && !samples.mmap);
  EXPECT_EQ(samples.sample_freq, 500U);
  EXPECT_EQ(samples.sample_stack_user, 16384U);
  const perf_event_attr changes = as_kernel_reads(1);
  EXPECT_TRUE(changes.mmap2 && changes.comm_exec && changes.task && !changes.build_id);
  EXPECT_TRUE(plan.misses_kernel);
}

TEST(Refusals, NameTheCommandThatMendsThem) {
  const auto text = [](int error_number, int32_t tid, int paranoia,
                       Attribute attribute = dummy_attribute()) {
    return std::string(explain_refusal({error_number, attribute, tid, paranoia}).what());
  };
  EXPECT_THAT(text(EACCES, 0, 3), HasSubstr("sudo sysctl kernel.perf_event_paranoid=2"));
  EXPECT_THAT(text(EACCES, -1, 2), HasSubstr("sudo sysctl kernel.perf_event_paranoid=0"));
  EXPECT_THAT(text(EMFILE, 5, 2), HasSubstr("--nofile"));
  EXPECT_THAT(text(ENOENT, 5, 2, {.type = PERF_TYPE_HARDWARE}),
              testing::AllOf(HasSubstr("cannot sample cycles"), HasSubstr("ENOENT"),
                             HasSubstr("-e cpu-clock")));
}

}  // namespace
}  // namespace proflens
