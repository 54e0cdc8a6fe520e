#include "query/call_tree/path_explorer.h"

#include <algorithm>
#include <utility>

namespace proflens {
namespace {

bool has_any_weight(const PathBranch::Member& member) { return (member.weight | member.base) != 0; }

void join_branch(PathBranch& branch, const PathBranch::Member& member) {
  if (!has_any_weight(member)) return;
  branch.weight += member.weight;
  branch.base += member.base;
  branch.members.push_back(member);
}

void sort_branches(std::vector<PathBranch>& branches) {
  std::ranges::sort(branches, {}, [](const PathBranch& branch) {
    return std::pair(-branch.weight, branch.function_key);
  });
}

}  // namespace

PathExplorer::PathExplorer(const PathWeights& weights, const PathWeights* base)
    : tree_(weights.paths().tree),
      weights_(weights),
      base_(base),
      tallies_(weights.paths().function_keys.size()) {}

PathBranch::Member PathExplorer::subtree(CallNodeId path) const {
  return {path, weights_.inclusive(path), base_ != nullptr ? base_->inclusive(path) : 0};
}

PathBranch::Member PathExplorer::leaf(LeafId id) const {
  return {tree_.leaves[id], weights_.self(id), base_ != nullptr ? base_->self(id) : 0};
}

PathBranch PathExplorer::whole() const { return stacks_with(root_function); }

PathBranch PathExplorer::stacks_with(FunctionKeyId function_key) const {
  PathBranch branch{function_key};
  for (const CallNodeId path : tree_.outermost(function_key)) join_branch(branch, subtree(path));
  return branch;
}

PathBranch PathExplorer::stacks_ending_in(FunctionKeyId function_key) const {
  PathBranch branch{function_key};
  for (const LeafId id : tree_.leaves.ids()) {
    if (tree_.function_key[tree_.leaves[id]] == function_key) join_branch(branch, leaf(id));
  }
  return branch;
}

template <class Visit>
void PathExplorer::for_each_step(const PathBranch& branch, CallDirection direction,
                                 const Visit& visit) const {
  const auto offer = [&](const PathBranch::Member& member) {
    if (has_any_weight(member) && member.path != root_node) visit(member);
  };
  if (direction == CallDirection::callees) {
    for (const PathBranch::Member& member : branch.members) {
      for (auto child = id_at<CallNodeId>(index_of(member.path) + 1);
           child != tree_.end[member.path]; child = tree_.end[child]) {
        offer(subtree(child));
      }
    }
  } else if (branch.function_key == root_function) {
    for (const LeafId id : tree_.leaves.ids()) offer(leaf(id));
  } else {
    // Loads are asked for early, since each member lies in another part of the tree.
    constexpr size_t ahead = 16;
    const std::vector<PathBranch::Member>& members = branch.members;
    for (size_t at = 0; at < members.size(); ++at) {
      const CallNodeId later = members[std::min(at + ahead, members.size() - 1)].path;
      __builtin_prefetch(&tree_.parent[later]);
      __builtin_prefetch(&tree_.function_key[later]);
      offer({tree_.parent[members[at].path], members[at].weight, members[at].base});
    }
  }
}

std::vector<PathBranch> PathExplorer::expand(const PathBranch& branch, CallDirection direction,
                                             Weight least) {
  std::vector<FunctionKeyId> reached;
  for_each_step(branch, direction, [&](const PathBranch::Member& member) {
    Counts& counts = tallies_[tree_.function_key[member.path]];
    if (counts.members++ == 0) reached.push_back(tree_.function_key[member.path]);
    counts.weight += member.weight;
  });
  std::vector<PathBranch> children;
  left_out_ = 0;
  for (const FunctionKeyId function_key : reached) {
    Counts& counts = tallies_[function_key];
    if (counts.weight < least) {
      left_out_ += counts.weight;
      continue;
    }
    counts.child = static_cast<uint32_t>(children.size());
    children.push_back({function_key});
    children.back().members.reserve(counts.members);
  }
  if (!children.empty()) {
    for_each_step(branch, direction, [&](const PathBranch::Member& member) {
      const uint32_t child = tallies_[tree_.function_key[member.path]].child;
      if (child != UINT32_MAX) join_branch(children[child], member);
    });
  }
  for (const FunctionKeyId function_key : reached) tallies_[function_key] = {};
  sort_branches(children);
  return children;
}

std::vector<PathBranch> PathExplorer::listed_neighbours(FunctionKeyId function_key,
                                                        CallDirection direction) const {
  std::vector<PathBranch> neighbours;
  for (const auto& [caller, callee, weight] : weights_.series().listed_calls) {
    const auto [from, to] =
        direction == CallDirection::callees ? std::pair(caller, callee) : std::pair(callee, caller);
    if (from == function_key) neighbours.push_back({to, weight});
  }
  sort_branches(neighbours);
  return neighbours;
}

std::vector<FlameBox> lay_out_flame(PathExplorer& explorer, const PathBranch& top,
                                    const FlameShape& shape) {
  struct Pending {
    PathBranch branch;
    uint32_t depth;
    Weight offset;
  };
  std::vector<FlameBox> boxes;
  std::vector<Pending> pending{{top, 0, 0}};  // not recursion: stacks may be a million deep
  while (!pending.empty()) {
    const auto [branch, depth, offset] = std::move(pending.back());
    pending.pop_back();
    boxes.push_back({branch.function_key, depth, offset, branch.weight, branch.base});
    if (depth == shape.max_depth) continue;
    std::vector<PathBranch> children = explorer.expand(branch, shape.direction, shape.least);
    if (shape.by_name) std::ranges::sort(children, {}, &PathBranch::function_key);
    const auto first = static_cast<ptrdiff_t>(pending.size());
    Weight edge = offset;
    for (PathBranch& child : children) {
      const Weight left = std::exchange(edge, edge + child.weight);
      pending.push_back({std::move(child), depth + 1, left});
    }
    boxes.back().wide = edge - offset;
    boxes.back().narrow = explorer.left_out();
    std::reverse(pending.begin() + first, pending.end());
  }
  return boxes;
}

}  // namespace proflens
