#include "analyze/sample_order.h"

#include <algorithm>

namespace proflens {

std::vector<TimedSample> samples_in_time_order(const Profile& profile) {
  const MeasureId count_measure = profile.sample_counts();
  // Only a recording's count is bounded by the size of its file.
  const bool has_counts = profile.origin.perf && count_measure != no_id<MeasureId>;

  std::vector<TimedSample> samples;
  samples.reserve(profile.rows.size());
  for (const RowId row : profile.rows.ids()) {
    Weight rest = profile.weight_of(row);
    for (Weight left = has_counts ? profile.weights[count_measure][row] : 1; left > 0; --left) {
      samples.push_back({profile.context_of(row).time, rest / left, row});
      rest -= samples.back().period;
    }
  }
  std::ranges::stable_sort(samples, {}, &TimedSample::time);
  return samples;
}

}  // namespace proflens
