#include "model/sample_table.h"

#include <algorithm>

namespace proflens {

void Thread::exists_at(uint64_t time) {
  start = std::min(start, time);
  end = std::max(end, time);
}

void sort_by_time(SampleTable& samples) {
  if (!std::ranges::is_sorted(samples, {}, &TimedSample::time)) {
    std::ranges::stable_sort(samples, {}, &TimedSample::time);
  }
}

}  // namespace proflens
