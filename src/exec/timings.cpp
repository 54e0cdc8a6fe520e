#include "exec/timings.h"

#include <algorithm>
#include <ctime>
#include <memory>
#include <utility>

namespace proflens {
namespace {

std::atomic<bool> is_timing = false;
thread_local int64_t off_critical_path_ns = 0;
thread_local unsigned running_tasks = 0;

int64_t nanoseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

int64_t critical_path_ns() {
  return nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - off_critical_path_ns;
}

class PassLog {
 public:
  // Charges the time since the last switch to the pass that was running, and returns its name.
  std::string_view switch_to(std::string_view name) {
    auto pass = std::ranges::find(passes, since_.name, &PassTimes::name);
    if (pass == passes.end()) pass = passes.insert(pass, {since_.name});
    const PassTimes before = std::exchange(since_, clocks_now(name));
    pass->wall_ns += since_.wall_ns - before.wall_ns;
    pass->cpu_ns += since_.cpu_ns - before.cpu_ns;
    pass->serial_ns += since_.serial_ns - before.serial_ns;
    return before.name;
  }

  std::vector<PassTimes> passes;

 private:
  static PassTimes clocks_now(std::string_view name) {
    return {.name = name,
            .wall_ns = nanoseconds_of(CLOCK_MONOTONIC),
            .cpu_ns = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID),
            .serial_ns = critical_path_ns()};
  }

  PassTimes since_ = clocks_now("other");
};

thread_local std::unique_ptr<PassLog> pass_log;

}  // namespace

void start_timings() {
  is_timing = true;
  pass_log = std::make_unique<PassLog>();
}

std::vector<PassTimes> finish_timings() {
  if (!pass_log) return {};
  is_timing = false;
  pass_log->switch_to({});
  std::vector<PassTimes> passes = std::move(std::exchange(pass_log, nullptr)->passes);
  std::ranges::rotate(passes, passes.begin() + 1);  // "other" began first
  return passes;
}

Pass::Pass(std::string_view name) {
  if (pass_log && running_tasks == 0) outer_ = pass_log->switch_to(name);
}

Pass::~Pass() {
  if (!outer_.empty()) pass_log->switch_to(outer_);
}

TaskTimer::~TaskTimer() { off_critical_path_ns -= critical_ns_; }

TaskTimer::Task::Task(TaskTimer& timer)
    : timer_(timer), start_ns_(is_timing ? critical_path_ns() : 0) {
  ++running_tasks;
}

TaskTimer::Task::~Task() {
  --running_tasks;
  if (!is_timing) return;
  const int64_t length = critical_path_ns() - start_ns_;
  off_critical_path_ns += length;
  if (timer_.tasks_ == Tasks::one_by_one) {
    timer_.critical_ns_ += length;
    return;
  }
  for (int64_t longest = timer_.critical_ns_; longest < length;) {
    if (timer_.critical_ns_.compare_exchange_weak(longest, length)) break;
  }
}

}  // namespace proflens
