#include "page/path_pruning.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "query/call_tree/path_weights.h"

namespace proflens {
namespace {

// Each path's largest share of any series. A path never has more than its parent.
IdVector<CallNodeId, double> largest_path_shares(const PathProfile& paths) {
  IdVector<CallNodeId, double> shares(paths.tree.size());
  for (size_t series = 0; series < paths.series.size(); ++series) {
    const PathWeights weights(paths, series);
    for (const CallNodeId path : shares.ids()) {
      shares[path] =
          std::max(shares[path], percent_of(weights.inclusive(path), weights.total()) / 100);
    }
  }
  return shares;
}

}  // namespace

double share_of_heaviest_paths(const PathProfile& paths, size_t count) {
  std::vector<double> shares = largest_path_shares(paths);
  if (count >= shares.size()) return 0;
  const auto edge = shares.begin() + static_cast<ptrdiff_t>(count);
  std::nth_element(shares.begin(), edge, shares.end(), std::greater());
  return *edge;
}

PathProfile prune_paths(const PathProfile& paths, double share) {
  const CallTree& tree = paths.tree;
  const IdVector<CallNodeId, double> shares = largest_path_shares(paths);
  PathProfile pruned = paths;
  const FunctionKeyId gap = pruned.function_keys.add({.name = "[pruned]"});

  const auto is_kept = [&](CallNodeId path) { return path == root_node || shares[path] > share; };
  CallTreeBuilder builder(pruned.function_keys.size());
  IdVector<LeafId, CallNodeId> moved;
  std::vector<FunctionKeyId> chain;
  for (const CallNodeId leaf : tree.leaves) {
    chain.clear();
    for (CallNodeId path = leaf; path != root_node; path = tree.parent[path]) {
      if (path == leaf || is_kept(path)) {
        chain.push_back(tree.function_key[path]);
      } else if (chain.back() != gap) {
        chain.push_back(gap);
      }
    }
    moved.add(builder.add_chain(chain));
  }
  for (PathSeries& series : pruned.series) {
    for (PathSample& sample : series.samples) sample.path = moved[tree.next_leaf[sample.path]];
  }
  finish_paths(std::move(builder), pruned, 1);

  for (size_t index = 0; index < paths.series.size(); ++index) {
    auto& listed = pruned.series[index].listed_inclusive;
    listed.clear();
    for (const FunctionWeight& weight : PathWeights(paths, index).by_function()) {
      listed.add(weight.inclusive);
    }
    listed.add(0);  // the gap's
  }
  return pruned;
}

void bucket_path_samples(PathProfile& paths, uint64_t step) {
  const auto key = [](const PathSample& s) { return std::tie(s.path, s.thread, s.time); };
  for (PathSeries& series : paths.series) {
    for (PathSample& sample : series.samples) sample.time -= sample.time % step;
    std::ranges::sort(series.samples, {}, key);
    std::vector<PathSample> merged;
    for (const PathSample& sample : series.samples) {
      if (!merged.empty() && key(merged.back()) == key(sample)) {
        merged.back().weight += sample.weight;
      } else {
        merged.push_back(sample);
      }
    }
    series.samples = std::move(merged);
  }
}

TimeSpan time_span_of(const PathProfile& paths) {
  TimeSpan span{UINT64_MAX, 0};
  for (const PathSeries& series : paths.series) {
    for (const PathSample& sample : series.samples) {
      span = {std::min(span.first, sample.time), std::max(span.last, sample.time)};
    }
  }
  return span.first > span.last ? TimeSpan{} : span;
}

}  // namespace proflens
