#include "analyze/path_weights.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"

namespace proflens {

PathWeights::PathWeights(const PathProfile& paths, size_t series, std::optional<uint32_t> thread)
    : paths_(paths) {
  select(series, thread);
}

// No sum here can overflow: weights are not negative, and the series' total was checked.
void PathWeights::select(size_t series, std::optional<uint32_t> thread) {
  series_ = &paths_.series[series];
  one_thread_ = thread.has_value();
  const PathTree& tree = paths_.tree;
  before_.assign(tree.tips.size() + 1, 0);
  for (const PathSample& sample : series_->samples) {
    if (thread && sample.thread != *thread) continue;
    before_[index_of(tree.next_tip[sample.path]) + 1] += sample.weight;
  }
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
}

struct PathWeights::Sum {
  Weight weight = 0;
  PathId counted_until{};
};

IdVector<RoutineId, PathWeights::Sum> PathWeights::inclusive_sums(size_t begin, size_t end) const {
  const PathTree& tree = paths_.tree;
  IdVector<RoutineId, Sum> sums(paths_.routines.size());
  for (auto above = id_at<PathId>(begin); above != root_path;) {
    above = tree.parent[above];
    sums[tree.routine[above]].counted_until = tree.end[above];
  }
  for (size_t index = begin; index < end;) {
    const auto path = id_at<PathId>(index);
    const Weight weight = inclusive(path);
    if (weight == 0) [[unlikely]] {
      index = index_of(tree.end[path]);
      continue;
    }
    // A mask, since a branch on recursion cannot be predicted.
    Sum& sum = sums[tree.routine[path]];
    sum.weight += weight & -static_cast<Weight>(path >= sum.counted_until);
    sum.counted_until = std::max(sum.counted_until, tree.end[path]);
    ++index;
  }
  return sums;
}

IdVector<RoutineId, RoutineWeight> PathWeights::by_routine(unsigned jobs) const {
  constexpr size_t paths_worth_a_part = size_t{1} << 18;
  const PathTree& tree = paths_.tree;
  // More parts than threads, since one thread's paths lie together.
  const size_t parts = std::min(tree.size() / paths_worth_a_part + 1, size_t{4} * jobs);
  std::vector<IdVector<RoutineId, Sum>> sums(parts);
  parallel_for(jobs, parts, [&](size_t part) {
    sums[part] = inclusive_sums(tree.size() * part / parts, tree.size() * (part + 1) / parts);
  });
  IdVector<RoutineId, RoutineWeight> weights(paths_.routines.size());
  for (const auto& part : sums) {
    for (const RoutineId routine : part.ids()) weights[routine].inclusive += part[routine].weight;
  }
  for (const TipId tip : tree.tips.ids()) weights[tree.routine[tree.tips[tip]]].self += self(tip);
  if (!one_thread_) {
    for (const RoutineId routine : series_->listed_inclusive.ids()) {
      weights[routine].inclusive = series_->listed_inclusive[routine];
    }
  }
  return weights;
}

Weight vanished_weight(const PathWeights& after, const PathWeights& before) {
  Weight sum = 0;
  for (const PathId path : after.paths().tree.tips) {
    if (after.inclusive(path) == 0) sum += before.self(path);
  }
  return sum;
}

std::vector<Weight> thread_weights(const PathProfile& paths, const PathSeries& series,
                                   RoutineId routine) {
  const PathTree& tree = paths.tree;
  IdVector<TipId, uint8_t> is_under(tree.tips.size());
  const auto place = [&](PathId path) {
    return is_under.begin() + static_cast<ptrdiff_t>(tree.next_tip[path]);
  };
  for (const PathId path : tree.outermost(routine))
    std::fill(place(path), place(tree.end[path]), 1);
  std::vector<Weight> weights(paths.threads.size());
  for (const PathSample& sample : series.samples) {
    weights[sample.thread] += is_under[tree.next_tip[sample.path]] * sample.weight;
  }
  return weights;
}

}  // namespace proflens
