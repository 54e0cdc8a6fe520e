#include "query/call_tree/path_weights.h"

#include <algorithm>
#include <numeric>

#include "exec/parallel.h"

namespace proflens {
namespace {

// Samples are in no order, so the look-up of each one's tip is asked for early.
template <class Visit>
void for_each_sampled_tip(const CallTree& tree, const PathSeries& series, const Visit& visit) {
  constexpr size_t ahead = 24;
  const std::vector<PathSample>& samples = series.samples;
  for (size_t at = 0; at < samples.size(); ++at) {
    if (at + ahead < samples.size()) __builtin_prefetch(&tree.next_tip[samples[at + ahead].path]);
    visit(samples[at], tree.next_tip[samples[at].path]);
  }
}

}  // namespace

PathWeights::PathWeights(const PathProfile& paths, size_t series) : paths_(paths) {
  select(series, std::nullopt);
}

// No sum here can overflow: weights are not negative, and the series' total was checked.
void PathWeights::select(size_t series, std::optional<uint32_t> thread) {
  series_ = &paths_.series[series];
  one_thread_ = thread.has_value();
  const CallTree& tree = paths_.tree;
  before_.assign(tree.tips.size() + 1, 0);
  for_each_sampled_tip(tree, *series_, [&](const PathSample& sample, TipId tip) {
    before_[index_of(tip) + 1] += !thread || sample.thread == *thread ? sample.weight : 0;
  });
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
}

// Of the paths that lead to a range of tips and to no earlier one.
IdVector<RoutineId, InclusiveSum> PathWeights::inclusive_sums(size_t begin, size_t end) const {
  const CallTree& tree = paths_.tree;
  IdVector<RoutineId, InclusiveSum> sums(paths_.routines.size());
  size_t next = begin == 0 ? 0 : index_of(tree.tips[id_at<TipId>(begin - 1)]) + 1;
  const auto count = [&](CallNodeId path, Weight weight, CallNodeId path_end) {
    sums[tree.routine[path]].add(static_cast<uint32_t>(path), static_cast<uint32_t>(path_end),
                                 weight);
  };
  // An earlier part has counted the callers of the first path.
  for (auto above = id_at<CallNodeId>(next); above != root_path;) {
    above = tree.parent[above];
    count(above, 0, tree.end[above]);
  }
  for (size_t tip = begin; tip < end; ++tip) {
    const size_t past = index_of(tree.tips[id_at<TipId>(tip)]) + 1;
    for (; next < past && index_of(tree.end[id_at<CallNodeId>(next)]) != past; ++next) {
      const auto path = id_at<CallNodeId>(next);
      count(path, before(tree.end[path]) - before_[tip], tree.end[path]);
    }
    // Most paths lead to this tip alone.
    const Weight weight = self(id_at<TipId>(tip));
    for (; weight != 0 && next < past; ++next)
      count(id_at<CallNodeId>(next), weight, id_at<CallNodeId>(past));
    next = past;
  }
  return sums;
}

IdVector<RoutineId, RoutineWeight> PathWeights::by_routine(unsigned jobs) const {
  constexpr size_t paths_worth_a_part = size_t{1} << 18;
  const CallTree& tree = paths_.tree;
  // More parts than threads, since one thread's paths lie together.
  const size_t tips = tree.tips.size();
  const size_t parts = std::min({tree.size() / paths_worth_a_part + 1, size_t{4} * jobs, tips});
  std::vector<IdVector<RoutineId, InclusiveSum>> sums(parts);
  parallel_for(jobs, parts, [&](size_t part) {
    sums[part] = inclusive_sums(tips * part / parts, tips * (part + 1) / parts);
  });
  IdVector<RoutineId, RoutineWeight> weights(paths_.routines.size());
  for (const auto& part : sums) {
    for (const RoutineId routine : part.ids()) weights[routine].inclusive += part[routine].weight();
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
  for (const CallNodeId path : after.paths().tree.tips) {
    if (after.inclusive(path) == 0) sum += before.self(path);
  }
  return sum;
}

std::vector<Weight> thread_weights(const PathProfile& paths, const PathSeries& series,
                                   RoutineId routine) {
  const CallTree& tree = paths.tree;
  IdVector<TipId, uint8_t> is_under(tree.tips.size());
  const auto place = [&](CallNodeId path) {
    return is_under.begin() + static_cast<ptrdiff_t>(tree.next_tip[path]);
  };
  for (const CallNodeId path : tree.outermost(routine))
    std::fill(place(path), place(tree.end[path]), 1);
  std::vector<Weight> weights(paths.threads.size());
  for_each_sampled_tip(tree, series, [&](const PathSample& sample, TipId tip) {
    weights[sample.thread] += is_under[tip] * sample.weight;
  });
  return weights;
}

}  // namespace proflens
