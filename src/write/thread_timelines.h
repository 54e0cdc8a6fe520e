// What the formats with a time axis share.
#pragma once

#include <string>
#include <vector>

#include "model/profile.h"

namespace proflens {

struct TimedSpan {
  uint64_t start = 0;  // since the recording began
  uint64_t end = 0;
  const TimedSample* sample = nullptr;
};

struct ThreadTimeline {
  ThreadId thread{};
  int64_t pid = 0;
  int64_t tid = 0;  // another number where the input has none, or uses one twice
  std::string name;
  std::string process_name;
  std::vector<TimedSpan> spans;  // in order; they do not overlap
};

// A wait lasts as long as it did. A sample lasts until the next, unless its thread then paused.
std::vector<ThreadTimeline> thread_timelines(const Profile& profile);

// The usual time between two samples of a running thread.
uint64_t sampling_interval(const Profile& profile);

}  // namespace proflens
