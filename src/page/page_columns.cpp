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

// With times in grains from the clock's start. One that lasts is cut into its whole grains and the
// parts before and after them.
std::vector<PathSample> cut_to_grains(const std::vector<PathSample>& samples,
                                      const PageClock& clock) {
  const uint64_t grain = clock.grain;
  std::vector<PathSample> pieces;
  pieces.reserve(samples.size());
  for (PathSample piece : samples) {
    uint64_t time = piece.time - clock.start;
    for (auto rest = static_cast<uint64_t>(piece.weight); rest > 0;) {
      uint64_t part = rest;
      if (piece.lasts && time % grain != 0) {
        part = std::min(rest, grain - (time % grain));
      } else if (piece.lasts && rest > grain) {
        part = rest - (rest % grain);
      }
      piece.time = time / grain;
      piece.weight = static_cast<Weight>(part);
      pieces.push_back(piece);
      time += part;
      rest -= part;
    }
  }
  return pieces;
}

// By thread and time, with equal ones added up, unless the sum would outlast its grain.
std::vector<PathSample> thinned(const std::vector<PathSample>& samples, const PageClock& clock) {
  const auto key = [](const PathSample& s) {
    return std::tie(s.thread, s.time, s.path, s.lasts, s.wait);
  };
  std::vector<PathSample> pieces = cut_to_grains(samples, clock);
  std::ranges::stable_sort(pieces, {}, key);
  size_t count = 0;
  for (const PathSample& piece : pieces) {
    if (count > 0 && key(pieces[count - 1]) == key(piece) &&
        (!piece.lasts ||
         std::cmp_less_equal(pieces[count - 1].weight + piece.weight, clock.grain))) {
      pieces[count - 1].weight += piece.weight;
    } else {
      pieces[count++] = piece;
    }
  }
  pieces.resize(count);
  return pieces;
}

// Differences compress well. A time counts from the thread's last one, and at equal times so does a
// leaf.
void append_samples(const CallTree& tree, const std::vector<PathSample>& all,
                    const PageClock& clock, PageColumns& columns) {
  const std::vector<PathSample> samples = thinned(all, clock);
  std::vector<uint64_t> counts(samples.empty() ? 0 : samples.back().thread + 1);
  std::vector<uint64_t> times;
  std::vector<uint64_t> leaves;
  PathSample last;
  for (const PathSample& sample : samples) {
    if (counts[sample.thread]++ == 0) last = {};
    times.push_back(sample.time - last.time);
    leaves.push_back(index_of(tree.next_leaf[sample.path]) -
                     (sample.time == last.time ? index_of(tree.next_leaf[last.path]) : 0));
    last = sample;
  }
  append_column(columns.bytes, counts);
  append_column(columns.bytes, times);
  append_column(columns.bytes, leaves);
  append_column_of(columns.bytes, samples, [](const PathSample& sample) { return sample.weight; });
  append_column_of(columns.bytes, samples, [](const PathSample& sample) {
    return sample.lasts ? 1 + index_of(sample.wait) : 0;
  });
  columns.samples = std::max(columns.samples, samples.size());
}

std::vector<PathSample> without_stacks(const std::vector<TimedWeight>& weights) {
  std::vector<PathSample> samples;
  samples.reserve(weights.size());
  for (const auto& [time, weight, lasts] : weights)
    samples.push_back({.time = time, .weight = weight, .lasts = lasts});
  return samples;
}

}  // namespace

PageClock page_clock(const ProfilePage& page, uint64_t max_ticks) {
  constexpr uint64_t millisecond = 1'000'000;
  uint64_t first = page.recording ? page.recording->first : UINT64_MAX;
  uint64_t last = page.recording ? page.recording->last : 0;
  const auto span = [&](const auto& samples) {
    for (const auto& sample : samples) {
      first = std::min(first, sample.time);
      last = std::max(last, sample.time + (sample.lasts ? sample.weight - 1 : 0));
    }
  };
  for (const PathSeries& series : page.paths.series) {
    span(series.samples);
    span(series.filtered_out);
  }
  span(page.waits);
  first = std::min(first, last) / millisecond * millisecond;
  for (uint64_t power = millisecond;; power *= 10) {
    for (const uint64_t step : {power, 2 * power, 5 * power}) {
      const uint64_t ticks = ((last - first) / step) + 1;
      if (ticks <= max_ticks) return {first, step, ticks};
    }
  }
}

PageColumns page_columns(const PathProfile& paths, const std::vector<PathSample>& waits,
                         const PageClock& clock) {
  PageColumns columns;
  append_tree(paths.tree, columns);
  for (const PathSeries& series : paths.series) {
    append_samples(paths.tree, series.samples, clock, columns);
    append_samples(paths.tree, without_stacks(series.filtered_out), clock, columns);
  }
  append_samples(paths.tree, waits, clock, columns);
  return columns;
}

}  // namespace proflens
