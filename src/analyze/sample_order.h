#pragma once

#include <vector>

#include "model/profile.h"

namespace proflens {

struct TimedSample {
  uint64_t time = 0;
  Weight period = 0;
  RowId row{};
};

// The samples of a profile that was loaded with exact times, earliest first. A row that holds
// several, which were alike even in their time, gives one for each.
std::vector<TimedSample> samples_in_time_order(const Profile& profile);

}  // namespace proflens
