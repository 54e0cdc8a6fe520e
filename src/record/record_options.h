#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

struct SamplingRate {
  uint64_t value = 999;
  bool is_frequency = true;  // else a period: events from one sample to the next
};

struct EventChoice {
  uint32_t type = 1;  // cpu-clock
  uint64_t config = 0;
  // What its modifiers name. With neither, it has all that is allowed.
  bool user = false;
  bool kernel = false;
  std::optional<SamplingRate> rate;
};

// As for perf's -e: "cycles:u,page-faults/period=10/". Throws UsageError.
std::vector<EventChoice> parse_event_choices(std::string_view list);

struct RecordTarget {
  std::optional<int32_t> held_child;  // recorded from its exec on
  std::vector<int32_t> processes;     // with their threads and descendants
  std::vector<int32_t> threads;       // only these
  bool all_cpus = false;
};

struct RecordOptions {
  RecordTarget target;
  std::vector<EventChoice> events{EventChoice{}};
  SamplingRate rate;
  bool wall = false;
  uint64_t cache_bytes = 2'000'000'000;
  bool removes_v8_logs = false;
};

}  // namespace proflens
