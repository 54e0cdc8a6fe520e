// A thread's activity as one character for each part of the time axis.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "model/profile.h"
#include "model/waits.h"

namespace proflens {

struct TimeAxis {
  uint64_t start = 0;  // on the samples' clock
  uint64_t duration = 1;
  size_t columns = 1;

  size_t column_at(uint64_t time) const;
  // The first moment of a column; for `columns` itself, the moment after the last.
  uint64_t start_of(size_t column) const;
};

// That of the whole recording, whatever the filters have left of it.
TimeAxis recording_axis(const Profile& profile, size_t columns);

struct Strip {
  using Weights = std::array<double, wait_reason_names.size()>;  // by WaitReason

  ThreadId thread{};
  std::vector<Weights> columns;
  double running = 0;
  double busy = 0;  // with the waits, but for those of an idle pool
};

// Of the threads that have samples, the busiest first.
std::vector<Strip> thread_strips(const Profile& profile, const TimeAxis& axis);
// One for all threads together.
Strip sum_of_strips(std::span<const Strip> strips, const TimeAxis& axis);

// One of eight heights, and the least for any amount above 0.
std::string_view bar_of(double amount, double full);
// A bar whose height is the running time, of which `full` fills a column. Where a thread mostly
// waits, it is the letter of the reason.
std::vector<std::string> strip_cells(const Strip& strip, double full);
char letter_of(WaitReason reason);

}  // namespace proflens
