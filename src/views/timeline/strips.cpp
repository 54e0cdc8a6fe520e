#include "views/timeline/strips.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace proflens {

size_t TimeAxis::column_at(uint64_t time) const {
  const auto column = __uint128_t{time - std::min(time, start)} * columns / duration;
  return static_cast<size_t>(std::min<__uint128_t>(column, columns - 1));
}

uint64_t TimeAxis::start_of(size_t column) const {
  return start + static_cast<uint64_t>(((__uint128_t{duration} * column) + columns - 1) / columns);
}

TimeAxis recording_axis(const Profile& profile, size_t columns) {
  return {profile.metadata.first_time,
          std::max(profile.metadata.duration_ns, profile.metadata.duration_ns + 1), columns};
}

std::vector<Strip> thread_strips(const Profile& profile, const TimeAxis& axis) {
  const Waits waits(profile);
  const IdVector<RowId, uint8_t> lasts = lasting_rows(profile);
  IdVector<ThreadId, Strip> of_thread(profile.threads.size());
  for (const TimedSample& sample : profile.samples) {
    Strip& strip = of_thread[sample.thread];
    strip.thread = sample.thread;
    strip.columns.resize(axis.columns);
    const WaitFacts wait = waits.any() ? waits.of(sample.row) : WaitFacts{};
    const auto weight = static_cast<double>(sample.weight);
    strip.busy += wait.is_idle ? 0 : weight;
    size_t column = axis.column_at(sample.time);
    if (wait.reason == WaitReason::none) strip.running += weight;
    if (lasts[sample.row] == 0) {
      strip.columns[column][index_of(wait.reason)] += weight;
      continue;
    }
    for (const uint64_t end = sample.time + sample.weight;
         column < axis.columns && axis.start_of(column) < end; ++column) {
      const uint64_t from = std::max(sample.time, axis.start_of(column));
      const uint64_t to = std::min(end, axis.start_of(column + 1));
      strip.columns[column][index_of(wait.reason)] += static_cast<double>(to - std::min(from, to));
    }
  }
  std::vector<Strip> strips;
  for (Strip& strip : of_thread) {
    if (!strip.columns.empty()) strips.push_back(std::move(strip));
  }
  std::ranges::stable_sort(strips, std::greater{},
                           [](const Strip& strip) { return std::pair(strip.running, strip.busy); });
  return strips;
}

Strip sum_of_strips(std::span<const Strip> strips, const TimeAxis& axis) {
  Strip sum{.columns = std::vector<Strip::Weights>(axis.columns)};
  for (const Strip& strip : strips) {
    sum.running += strip.running;
    for (size_t column = 0; column < axis.columns; ++column)
      sum.columns[column][0] += strip.columns[column][0];
  }
  return sum;
}

char letter_of(WaitReason reason) { return std::string_view(" lsdnpcf-?")[index_of(reason)]; }

std::string_view bar_of(double amount, double full) {
  constexpr std::array<std::string_view, 9> bars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  return bars[amount <= 0
                  ? 0
                  : static_cast<size_t>(std::clamp(std::round(8 * amount / full), 1.0, 8.0))];
}

std::vector<std::string> strip_cells(const Strip& strip, double full) {
  constexpr double least_running_share = 1.0 / 32;
  std::vector<std::string> cells;
  for (const Strip::Weights& weights : strip.columns) {
    const double running = weights[index_of(WaitReason::none)];
    const auto* const longest_wait = std::max_element(weights.begin() + 1, weights.end());
    if (*longest_wait > 0 &&
        running < least_running_share * std::accumulate(weights.begin(), weights.end(), 0.0)) {
      cells.emplace_back(1, letter_of(id_at<WaitReason>(longest_wait - weights.begin())));
    } else {
      cells.emplace_back(bar_of(running, full));
    }
  }
  return cells;
}

}  // namespace proflens
