#include "page/path_pruning.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "query/call_tree/path_weights.h"

namespace proflens {
namespace {

template <class Id>
struct Heaviest {
  IdVector<Id, uint8_t> has;
  double next_share = 0;
};

// Of equal shares the first are taken. So a path comes with its parent, which has no less.
template <class Id>
Heaviest<Id> find_heaviest(const IdVector<Id, float>& shares, size_t count) {
  if (count >= shares.size()) return {IdVector<Id, uint8_t>(shares.size(), 1)};
  std::vector<float> ranked = shares;
  const auto edge = ranked.begin() + static_cast<ptrdiff_t>(count);
  std::nth_element(ranked.begin(), edge, ranked.end(), std::greater());
  auto ties = std::count(ranked.begin(), edge, *edge);
  Heaviest<Id> heaviest{.next_share = *edge};
  for (const float share : shares) {
    heaviest.has.add(share > *edge || (share == *edge && ties-- > 0) ? 1 : 0);
  }
  heaviest.has.front() = 1;  // the root
  return heaviest;
}

// A group counts once in a stack. Samples with no frames at all are in the last group.
std::vector<Weight> inclusive_by_group(const PathWeights& weights, const FunctionGroups& groups) {
  const CallTree& tree = weights.paths().tree;
  std::vector<Weight> sums(groups.names.size());
  std::vector<CallNodeId> counted_until(sums.size());
  sums.back() = weights.self(root_node);
  for (const CallNodeId path : tree.function_key.ids()) {
    const uint32_t group = groups.of[tree.function_key[path]];
    if (path == root_node || path < counted_until[group]) continue;
    sums[group] += weights.inclusive(path);
    counted_until[group] = tree.end[path];
  }
  return sums;
}

// A leaf of a path that is cut, and where it goes.
struct CutLeaf {
  CallNodeId anchor;  // its nearest caller that is kept
  bool is_below_gap;
  FunctionKeyId function_key;  // a new one
  LeafId leaf;

  auto operator<=>(const CutLeaf&) const = default;
};

// Writes the pruned tree in preorder: each path that is kept, and at once the leaves cut from it.
class PrunedTreeWriter {
 public:
  PrunedTreeWriter(const CallTree& old, const IdVector<CallNodeId, uint8_t>& is_kept,
                   const IdVector<FunctionKeyId, FunctionKeyId>& new_key, FunctionKeyId gap)
      : old_(old), is_kept_(is_kept), new_key_(new_key), gap_(gap), moved_(old.leaves.size()) {}

  // Returns the new path of each old leaf.
  IdVector<LeafId, CallNodeId> write(CallTree& tree) && {
    const std::vector<CutLeaf> cuts = cut_leaves();
    auto cut = cuts.begin();
    IdVector<CallNodeId, CallNodeId> placed(old_.size());
    for (const CallNodeId path : placed.ids()) {
      if (is_kept_[path] == 0) continue;
      placed[path] = add(new_key_[old_.function_key[path]], placed[old_.parent[path]]);
      if (old_.leaves[old_.next_leaf[path]] == path) add_leaf(old_.next_leaf[path]);
      CallNodeId parent = placed[path];
      for (const CutLeaf* last = nullptr; cut != cuts.end() && cut->anchor == path;
           last = &*cut++) {
        const bool opens_gap = cut->is_below_gap && parent == placed[path];
        if (opens_gap) parent = add(gap_, parent);
        if (opens_gap || last == nullptr || last->function_key != cut->function_key) {
          add(cut->function_key, parent);
        }
        add_leaf(cut->leaf);
      }
    }
    link();
    tree = std::move(tree_);
    return std::move(moved_);
  }

 private:
  std::vector<CutLeaf> cut_leaves() const {
    IdVector<CallNodeId, CallNodeId> anchor(old_.size());
    for (const CallNodeId path : anchor.ids()) {
      anchor[path] = is_kept_[path] != 0 ? path : anchor[old_.parent[path]];
    }
    std::vector<CutLeaf> cuts;
    for (const LeafId leaf : old_.leaves.ids()) {
      const CallNodeId path = old_.leaves[leaf];
      if (is_kept_[path] != 0) continue;
      cuts.push_back({anchor[path], anchor[path] != old_.parent[path],
                      new_key_[old_.function_key[path]], leaf});
    }
    std::ranges::sort(cuts);
    return cuts;
  }

  CallNodeId add(FunctionKeyId function_key, CallNodeId parent) {
    tree_.parent.add(parent);
    tree_.next_leaf.add(id_at<LeafId>(tree_.leaves.size()));
    return tree_.function_key.add(function_key);
  }

  // It ends at the path that was added last.
  void add_leaf(LeafId old_leaf) {
    moved_[old_leaf] = id_at<CallNodeId>(tree_.size() - 1);
    if (tree_.leaves.empty() || tree_.leaves.back() != moved_[old_leaf]) {
      tree_.leaves.add(moved_[old_leaf]);
    }
  }

  void link() {
    tree_.next_leaf.add(id_at<LeafId>(tree_.leaves.size()));
    tree_.end.resize(tree_.size());
    for (size_t index = tree_.size(); index-- > 0;) {
      const auto path = id_at<CallNodeId>(index);
      tree_.end[path] = std::max(tree_.end[path], id_at<CallNodeId>(index + 1));
      tree_.end[tree_.parent[path]] = std::max(tree_.end[tree_.parent[path]], tree_.end[path]);
    }
  }

  const CallTree& old_;
  const IdVector<CallNodeId, uint8_t>& is_kept_;
  const IdVector<FunctionKeyId, FunctionKeyId>& new_key_;
  FunctionKeyId gap_;
  CallTree tree_;
  IdVector<LeafId, CallNodeId> moved_;
};

// Fills in the functions of `pruned`, with [pruned] last. Returns the new key of each old one.
IdVector<FunctionKeyId, FunctionKeyId> join_light_functions(
    const PathProfile& paths, const FunctionGroups* groups,
    const IdVector<FunctionKeyId, uint8_t>& is_kept, PrunedPaths& pruned) {
  if (groups != nullptr) pruned.groups = {.names = groups->names};
  const auto add = [&](FunctionKey function_key, size_t group) {
    if (pruned.groups) pruned.groups->of.add(static_cast<uint32_t>(group));
    return pruned.paths.function_keys.add(std::move(function_key));
  };
  const size_t group_count = groups != nullptr ? groups->names.size() : 1;
  std::vector<FunctionKeyId> joined(group_count, no_id<FunctionKeyId>);
  IdVector<FunctionKeyId, FunctionKeyId> new_key;
  for (const FunctionKeyId id : is_kept.ids()) {
    const uint32_t group = groups != nullptr ? groups->of[id] : 0;
    if (is_kept[id] == 0 && joined[group] == no_id<FunctionKeyId>) {
      const std::string of_group = groups != nullptr ? ": " + groups->names[group] : "";
      joined[group] = add({.name = "[light functions" + of_group + ']'}, group);
    }
    new_key.add(is_kept[id] != 0 ? add(paths.function_keys[id], group) : joined[group]);
    pruned.key_of_old.add(is_kept[id] != 0 ? new_key.back() : no_id<FunctionKeyId>);
  }
  add({.name = "[pruned]"}, group_count);
  return new_key;
}

}  // namespace

PathPruner::PathPruner(const PathProfile& paths, const FunctionGroups* groups)
    : paths_(paths),
      groups_(groups),
      path_shares_(paths.tree.size()),
      function_shares_(paths.function_keys.size()) {
  for (size_t series = 0; series < paths.series.size(); ++series) {
    const PathWeights weights(paths, series);
    const auto keep_largest = [&](float& share, Weight weight) {
      share = std::max(share, static_cast<float>(percent_of(weight, weights.total())));
    };
    for (const CallNodeId path : path_shares_.ids())
      keep_largest(path_shares_[path], weights.inclusive(path));
    auto& inclusive = function_inclusive_.emplace_back();
    for (const FunctionWeight& weight : weights.by_function()) {
      keep_largest(function_shares_[inclusive.add(weight.inclusive)],
                   std::max(weight.self, weight.inclusive));
    }
    if (groups != nullptr) group_inclusive_.push_back(inclusive_by_group(weights, *groups));
  }
}

PrunedPaths PathPruner::prune(size_t count) const {
  const Heaviest kept_paths = find_heaviest(path_shares_, count);
  Heaviest kept_functions = find_heaviest(function_shares_, count);
  for (const CallNodeId path : kept_paths.has.ids()) {
    kept_functions.has[paths_.tree.function_key[path]] |= kept_paths.has[path];
  }
  PrunedPaths pruned{.paths = {.file = paths_.file,
                               .has_callers = paths_.has_callers,
                               .has_self = paths_.has_self,
                               .comparison = paths_.comparison,
                               .threads = paths_.threads,
                               .series = paths_.series},
                     .group_inclusive = group_inclusive_,
                     .path_share = kept_paths.next_share};
  if (std::ranges::count(kept_functions.has, 0) > 0)
    pruned.function_share = kept_functions.next_share;
  const auto new_key = join_light_functions(paths_, groups_, kept_functions.has, pruned);
  const auto gap = id_at<FunctionKeyId>(pruned.paths.function_keys.size() - 1);
  const auto moved =
      PrunedTreeWriter(paths_.tree, kept_paths.has, new_key, gap).write(pruned.paths.tree);

  for (size_t index = 0; index < paths_.series.size(); ++index) {
    PathSeries& series = pruned.paths.series[index];
    for (PathSample& sample : series.samples)
      sample.path = moved[paths_.tree.next_leaf[sample.path]];
    series.listed_inclusive.assign(pruned.paths.function_keys.size(), 0);
    for (const FunctionKeyId id : new_key.ids()) {
      if (kept_functions.has[id] != 0)
        series.listed_inclusive[new_key[id]] = function_inclusive_[index][id];
    }
  }
  return pruned;
}

}  // namespace proflens
