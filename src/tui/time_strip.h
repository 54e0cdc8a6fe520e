#pragma once

#include <optional>
#include <vector>

#include "query/call_tree/path_weights.h"
#include "tui/screen.h"

namespace proflens {

// Samples are read in buckets of this many nanoseconds, so a selection is made of whole ones.
inline constexpr uint64_t browser_time_step = 10'000'000;

// Two lines of bars over the recording's time: of all samples, and of the cursor's function.
class TimeStrip {
 public:
  static constexpr int rows = 2;

  TimeStrip(TimeSpan recording, int screen_columns);

  // The selection after a key; nothing for a key that has no meaning here.
  std::optional<TimeSpan> after(Key key, TimeSpan selection) const;
  std::vector<ScreenLine> render(const PathWeights& weights, std::optional<uint32_t> thread,
                                 std::optional<FunctionKeyId> function_key,
                                 TimeSpan selection) const;

 private:
  uint64_t start_;
  uint64_t step_;  // of a column
  size_t columns_;
};

}  // namespace proflens
