#include "tui/time_strip.h"

#include <algorithm>

#include "views/timeline/strips.h"

namespace proflens {
namespace {

constexpr int strip_label_columns = 10;

}  // namespace

TimeStrip::TimeStrip(TimeSpan recording, int screen_columns)
    : start_(recording.start - (recording.start % browser_time_step)) {
  const uint64_t room = std::max(1, screen_columns - strip_label_columns);
  const uint64_t buckets = ((recording.end - start_ - 1) / browser_time_step) + 1;
  const uint64_t buckets_a_column = (buckets + room - 1) / room;
  step_ = buckets_a_column * browser_time_step;
  columns_ = (buckets + buckets_a_column - 1) / buckets_a_column;
}

std::optional<TimeSpan> TimeStrip::after(Key key, TimeSpan selection) const {
  if (key != '[' && key != ']' && key != '{' && key != '}') return std::nullopt;
  const auto columns = static_cast<int64_t>(columns_);
  int64_t width = std::max<int64_t>(1, columns / 8);
  int64_t first = key == '[' ? columns - width : 0;
  if (selection != TimeSpan{}) {
    first = static_cast<int64_t>((selection.start - start_) / step_);
    width = static_cast<int64_t>((selection.end - selection.start) / step_);
    const int64_t stride = std::max<int64_t>(1, width / 4);
    if (key == '[') first -= stride;
    if (key == ']') first += stride;
    if (key == '{') width -= stride;
    if (key == '}') width += stride;
  }
  width = std::clamp<int64_t>(width, 1, columns);
  first = std::clamp<int64_t>(first, 0, columns - width);
  return TimeSpan{start_ + (first * step_), start_ + ((first + width) * step_)};
}

std::vector<ScreenLine> TimeStrip::render(const PathWeights& weights,
                                          std::optional<uint32_t> thread,
                                          std::optional<FunctionKeyId> function_key,
                                          TimeSpan selection) const {
  const auto weigh = [&](FunctionKeyId function) {
    return weights_over_time(weights.paths(), weights.series(), function, thread, start_, step_,
                             columns_);
  };
  const auto line_of = [&](const char* label, const std::vector<Weight>& sums, CellStyle style) {
    const auto highest = static_cast<double>(std::ranges::max(sums));
    ScreenLine line{{label, CellStyle::faint, strip_label_columns}};
    for (size_t column = 0; column < columns_; ++column) {
      const bool is_selected =
          selection != TimeSpan{} && selection.contains(start_ + (column * step_));
      line.push_back({std::string(bar_of(static_cast<double>(sums[column]), highest)),
                      is_selected ? CellStyle::chosen : style});
    }
    return line;
  };
  return {line_of(" time", weigh(root_function), CellStyle::plain),
          line_of(" function", function_key ? weigh(*function_key) : std::vector<Weight>(columns_),
                  CellStyle::hot)};
}

}  // namespace proflens
