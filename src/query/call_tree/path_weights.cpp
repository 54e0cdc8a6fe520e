#include "query/call_tree/path_weights.h"

#include <algorithm>
#include <numeric>

#include "exec/parallel.h"

namespace proflens {
namespace {

// Samples are in no order, so the look-up of each one's leaf is asked for early.
template <class Visit>
void for_each_sampled_leaf(const CallTree& tree, const PathSeries& series, const Visit& visit) {
  constexpr size_t ahead = 24;
  const std::vector<PathSample>& samples = series.samples;
  for (size_t at = 0; at < samples.size(); ++at) {
    if (at + ahead < samples.size()) __builtin_prefetch(&tree.next_leaf[samples[at + ahead].path]);
    visit(samples[at], tree.next_leaf[samples[at].path]);
  }
}

IdVector<LeafId, uint8_t> leaves_under(const CallTree& tree, FunctionKeyId function_key) {
  IdVector<LeafId, uint8_t> is_under(tree.leaves.size());
  const auto place = [&](CallNodeId path) {
    return is_under.begin() + static_cast<ptrdiff_t>(tree.next_leaf[path]);
  };
  for (const CallNodeId path : tree.outermost(function_key))
    std::fill(place(path), place(tree.end[path]), 1);
  return is_under;
}

}  // namespace

PathWeights::PathWeights(const PathProfile& paths, size_t series) : paths_(paths) {
  select(series, std::nullopt);
}

// No sum here can overflow: weights are not negative, and the series' total was checked.
void PathWeights::select(size_t series, std::optional<uint32_t> thread, TimeSpan time) {
  series_ = &paths_.series[series];
  one_thread_ = thread.has_value();
  const CallTree& tree = paths_.tree;
  before_.assign(tree.leaves.size() + 1, 0);
  for_each_sampled_leaf(tree, *series_, [&](const PathSample& sample, LeafId leaf) {
    before_[index_of(leaf) + 1] +=
        (!thread || sample.thread == *thread) && time.contains(sample.time) ? sample.weight : 0;
  });
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
  total_ = one_thread_ || time != TimeSpan{} ? before_.back() : series_->total;
  if (one_thread_ || time == TimeSpan{}) return;
  for (const TimedWeight& removed : series_->filtered_out)
    total_ += time.contains(removed.time) ? removed.weight : 0;
}

// Of the paths that lead to a range of leaves and to no earlier one.
IdVector<FunctionKeyId, InclusiveSum> PathWeights::inclusive_sums(size_t begin, size_t end) const {
  const CallTree& tree = paths_.tree;
  IdVector<FunctionKeyId, InclusiveSum> sums(paths_.function_keys.size());
  size_t next = begin == 0 ? 0 : index_of(tree.leaves[id_at<LeafId>(begin - 1)]) + 1;
  const auto count = [&](CallNodeId path, Weight weight, CallNodeId path_end) {
    sums[tree.function_key[path]].add(static_cast<uint32_t>(path), static_cast<uint32_t>(path_end),
                                      weight);
  };
  // An earlier part has counted the callers of the first path.
  for (auto above = id_at<CallNodeId>(next); above != root_node;) {
    above = tree.parent[above];
    count(above, 0, tree.end[above]);
  }
  for (size_t leaf = begin; leaf < end; ++leaf) {
    const size_t past = index_of(tree.leaves[id_at<LeafId>(leaf)]) + 1;
    for (; next < past && index_of(tree.end[id_at<CallNodeId>(next)]) != past; ++next) {
      const auto path = id_at<CallNodeId>(next);
      count(path, before(tree.end[path]) - before_[leaf], tree.end[path]);
    }
    // Most paths lead to this leaf alone.
    const Weight weight = self(id_at<LeafId>(leaf));
    for (; weight != 0 && next < past; ++next)
      count(id_at<CallNodeId>(next), weight, id_at<CallNodeId>(past));
    next = past;
  }
  return sums;
}

IdVector<FunctionKeyId, FunctionWeight> PathWeights::by_function(unsigned jobs) const {
  constexpr size_t paths_worth_a_part = size_t{1} << 18;
  const CallTree& tree = paths_.tree;
  // More parts than threads, since one thread's paths lie together.
  const size_t leaves = tree.leaves.size();
  const size_t parts = std::min({tree.size() / paths_worth_a_part + 1, size_t{4} * jobs, leaves});
  std::vector<IdVector<FunctionKeyId, InclusiveSum>> sums(parts);
  parallel_for(jobs, parts, [&](size_t part) {
    sums[part] = inclusive_sums(leaves * part / parts, leaves * (part + 1) / parts);
  });
  IdVector<FunctionKeyId, FunctionWeight> weights(paths_.function_keys.size());
  for (const auto& part : sums) {
    for (const FunctionKeyId function_key : part.ids())
      weights[function_key].inclusive += part[function_key].weight();
  }
  for (const LeafId leaf : tree.leaves.ids())
    weights[tree.function_key[tree.leaves[leaf]]].self += self(leaf);
  if (!one_thread_) {
    for (const FunctionKeyId function_key : series_->listed_inclusive.ids()) {
      weights[function_key].inclusive = series_->listed_inclusive[function_key];
    }
  }
  return weights;
}

Weight vanished_weight(const PathWeights& after, const PathWeights& before) {
  Weight sum = 0;
  for (const CallNodeId path : after.paths().tree.leaves) {
    if (after.inclusive(path) == 0) sum += before.self(path);
  }
  return sum;
}

std::vector<Weight> thread_weights(const PathProfile& paths, const PathSeries& series,
                                   FunctionKeyId function_key) {
  const CallTree& tree = paths.tree;
  const IdVector<LeafId, uint8_t> is_under = leaves_under(tree, function_key);
  std::vector<Weight> weights(paths.threads.size());
  for_each_sampled_leaf(tree, series, [&](const PathSample& sample, LeafId leaf) {
    weights[sample.thread] += is_under[leaf] * sample.weight;
  });
  return weights;
}

std::vector<Weight> weights_over_time(const PathProfile& paths, const PathSeries& series,
                                      FunctionKeyId function_key, std::optional<uint32_t> thread,
                                      uint64_t start, uint64_t step, size_t count) {
  const IdVector<LeafId, uint8_t> is_under = leaves_under(paths.tree, function_key);
  std::vector<Weight> weights(count);
  for_each_sampled_leaf(paths.tree, series, [&](const PathSample& sample, LeafId leaf) {
    if (is_under[leaf] == 0 || (thread && sample.thread != *thread)) return;
    weights[std::min<uint64_t>((sample.time - std::min(sample.time, start)) / step, count - 1)] +=
        sample.weight;
  });
  return weights;
}

}  // namespace proflens
