#include "analyze/path_weights.h"

#include <algorithm>
#include <numeric>

namespace proflens {

PathWeights::PathWeights(const PathProfile& paths, size_t series, std::optional<uint32_t> thread)
    : paths_(paths) {
  select(series, thread);
}

// No sum here can overflow: weights are not negative, and the series' total was checked.
void PathWeights::select(size_t series, std::optional<uint32_t> thread) {
  series_ = &paths_.series[series];
  one_thread_ = thread.has_value();
  before_.assign(paths_.tree.size() + 1, 0);
  for (const PathSample& sample : series_->samples) {
    if (!thread || sample.thread == *thread) before_[index_of(sample.path) + 1] += sample.weight;
  }
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
}

IdVector<RoutineId, RoutineWeight> PathWeights::by_routine() const {
  const PathTree& tree = paths_.tree;
  IdVector<RoutineId, RoutineWeight> weights(paths_.routines.size());
  IdVector<RoutineId, PathId> counted_until(paths_.routines.size());
  for (const PathId path : tree.routine.ids()) {
    const RoutineId routine = tree.routine[path];
    // Without a branch, which recursion would make unpredictable.
    const Weight is_outermost = path >= counted_until[routine] ? 1 : 0;
    weights[routine].self += self(path);
    weights[routine].inclusive += is_outermost * inclusive(path);
    counted_until[routine] = std::max(counted_until[routine], tree.end[path]);
  }
  if (!one_thread_) {
    for (const RoutineId routine : series_->listed_inclusive.ids()) {
      weights[routine].inclusive = series_->listed_inclusive[routine];
    }
  }
  return weights;
}

Weight vanished_weight(const PathWeights& after, const PathWeights& before) {
  Weight sum = 0;
  for (const PathId path : after.paths().tree.routine.ids()) {
    if (after.inclusive(path) == 0) sum += before.self(path);
  }
  return sum;
}

std::vector<Weight> thread_weights(const PathProfile& paths, const PathSeries& series,
                                   RoutineId routine) {
  const PathTree& tree = paths.tree;
  std::vector<bool> is_under(tree.size());
  for (auto at = tree.routine.begin();
       (at = std::find(at, tree.routine.end(), routine)) != tree.routine.end();) {
    const auto first = at - tree.routine.begin();
    const auto last = static_cast<ptrdiff_t>(tree.end[id_at<PathId>(first)]);
    std::fill(is_under.begin() + first, is_under.begin() + last, true);
    at = tree.routine.begin() + last;
  }
  std::vector<Weight> weights(paths.threads.size());
  for (const PathSample& sample : series.samples) {
    if (is_under[index_of(sample.path)]) weights[sample.thread] += sample.weight;
  }
  return weights;
}

}  // namespace proflens
