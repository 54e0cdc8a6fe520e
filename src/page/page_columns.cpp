#include "page/page_columns.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "render/payload.h"

namespace proflens {
namespace {

template <class Items, class NumberOf>
void append_column_of(std::string& bytes, const Items& items, const NumberOf& number_of) {
  std::vector<uint64_t> numbers;
  numbers.reserve(items.size());
  for (const auto& item : items) numbers.push_back(number_of(item));
  append_column(bytes, numbers);
}

// Each leaf has a run of paths: those below what it shares with the leaf before it.
void append_tree(const CallTree& tree, PageColumns& columns) {
  append_column_of(columns.bytes, tree.function_key, index_of<FunctionKeyId>);
  std::vector<uint64_t> lengths{1};
  std::vector<uint64_t> shared{0};
  for (size_t leaf = 1; leaf < tree.leaves.size(); ++leaf) {
    const size_t top = index_of(tree.leaves[id_at<LeafId>(leaf - 1)]) + 1;
    const CallNodeId fork = tree.parent[id_at<CallNodeId>(top)];
    const LeafId host = tree.next_leaf[fork];
    const size_t below_fork = index_of(tree.leaves[host]) - index_of(fork);
    shared.push_back(shared[index_of(host)] + lengths[index_of(host)] - below_fork);
    lengths.push_back(index_of(tree.leaves[id_at<LeafId>(leaf)]) + 1 - top);
    columns.depth = std::max(columns.depth, shared.back() + lengths.back());
  }
  shared.push_back(0);
  append_column(columns.bytes, lengths);
  append_column(columns.bytes, shared);
}

// With ticks for times, in the order of their paths, and equal ones added up.
std::vector<PathSample> samples_by_tick(std::vector<PathSample> samples, const PageClock& clock) {
  const auto key = [](const PathSample& s) { return std::tie(s.path, s.thread, s.time); };
  for (PathSample& sample : samples) sample.time = (sample.time - clock.start) / clock.step;
  std::ranges::sort(samples, {}, key);
  std::vector<PathSample> merged;
  for (const PathSample& sample : samples) {
    if (!merged.empty() && key(merged.back()) == key(sample)) {
      merged.back().weight += sample.weight;
    } else {
      merged.push_back(sample);
    }
  }
  return merged;
}

void append_series(const CallTree& tree, const PathSeries& series, const PageClock& clock,
                   std::string& bytes) {
  const std::vector<PathSample> samples = samples_by_tick(series.samples, clock);
  size_t last = 0;
  append_column_of(bytes, samples, [&](const PathSample& sample) {
    const size_t leaf = index_of(tree.next_leaf[sample.path]);
    return leaf - std::exchange(last, leaf);
  });
  append_column_of(bytes, samples, [](const PathSample& sample) { return sample.thread; });
  append_column_of(bytes, samples, [](const PathSample& sample) { return sample.time; });
  append_column_of(bytes, samples, [](const PathSample& sample) { return sample.weight; });

  std::vector<uint64_t> filtered_out(clock.ticks);
  for (const auto& [time, weight] : series.filtered_out) {
    filtered_out[(time - clock.start) / clock.step] += weight;
  }
  append_column(bytes, filtered_out);
}

}  // namespace

PageClock page_clock(const PathProfile& paths, uint64_t max_ticks) {
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
  const auto span = [&](const auto& samples) {
    for (const auto& sample : samples) {
      first = std::min(first, sample.time);
      last = std::max(last, sample.time);
    }
  };
  for (const PathSeries& series : paths.series) {
    span(series.samples);
    span(series.filtered_out);
  }
  first = std::min(first, last);
  for (uint64_t power = page_time_step;; power *= 10) {
    for (const uint64_t step : {power, 2 * power, 5 * power}) {
      const uint64_t ticks = (last / step) - (first / step) + 1;
      if (ticks <= max_ticks) return {first - (first % step), step, ticks};
    }
  }
}

PageColumns page_columns(const PathProfile& paths, const PageClock& clock) {
  PageColumns columns;
  append_tree(paths.tree, columns);
  for (const PathSeries& series : paths.series)
    append_series(paths.tree, series, clock, columns.bytes);
  return columns;
}

}  // namespace proflens
