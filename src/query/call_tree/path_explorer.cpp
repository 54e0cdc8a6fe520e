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
    return std::pair(-branch.weight, branch.routine);
  });
}

}  // namespace

PathExplorer::PathExplorer(const PathWeights& weights, const PathWeights* base)
    : tree_(weights.paths().tree),
      weights_(weights),
      base_(base),
      tallies_(weights.paths().routines.size()) {}

PathBranch::Member PathExplorer::subtree(CallNodeId path) const {
  return {path, weights_.inclusive(path), base_ != nullptr ? base_->inclusive(path) : 0};
}

PathBranch::Member PathExplorer::tip(TipId id) const {
  return {tree_.tips[id], weights_.self(id), base_ != nullptr ? base_->self(id) : 0};
}

PathBranch PathExplorer::whole() const { return stacks_with(root_routine); }

PathBranch PathExplorer::stacks_with(RoutineId routine) const {
  PathBranch branch{routine};
  for (const CallNodeId path : tree_.outermost(routine)) join_branch(branch, subtree(path));
  return branch;
}

PathBranch PathExplorer::stacks_ending_in(RoutineId routine) const {
  PathBranch branch{routine};
  for (const TipId id : tree_.tips.ids()) {
    if (tree_.routine[tree_.tips[id]] == routine) join_branch(branch, tip(id));
  }
  return branch;
}

template <class Visit>
void PathExplorer::for_each_step(const PathBranch& branch, CallDirection toward,
                                 const Visit& visit) const {
  const auto offer = [&](const PathBranch::Member& member) {
    if (has_any_weight(member) && member.path != root_path) visit(member);
  };
  if (toward == CallDirection::callees) {
    for (const PathBranch::Member& member : branch.members) {
      for (auto child = id_at<CallNodeId>(index_of(member.path) + 1);
           child != tree_.end[member.path]; child = tree_.end[child]) {
        offer(subtree(child));
      }
    }
  } else if (branch.routine == root_routine) {
    for (const TipId id : tree_.tips.ids()) offer(tip(id));
  } else {
    // Loads are asked for early, since each member lies in another part of the tree.
    constexpr size_t ahead = 16;
    const std::vector<PathBranch::Member>& members = branch.members;
    for (size_t at = 0; at < members.size(); ++at) {
      const CallNodeId later = members[std::min(at + ahead, members.size() - 1)].path;
      __builtin_prefetch(&tree_.parent[later]);
      __builtin_prefetch(&tree_.routine[later]);
      offer({tree_.parent[members[at].path], members[at].weight, members[at].base});
    }
  }
}

std::vector<PathBranch> PathExplorer::expand(const PathBranch& branch, CallDirection toward,
                                             Weight least) {
  std::vector<RoutineId> reached;
  for_each_step(branch, toward, [&](const PathBranch::Member& member) {
    Counts& counts = tallies_[tree_.routine[member.path]];
    if (counts.members++ == 0) reached.push_back(tree_.routine[member.path]);
    counts.weight += member.weight;
  });
  std::vector<PathBranch> children;
  for (const RoutineId routine : reached) {
    Counts& counts = tallies_[routine];
    has_left_out_ |= counts.weight > 0 && counts.weight < least;
    if (counts.weight < least) continue;
    counts.child = static_cast<uint32_t>(children.size());
    children.push_back({routine});
    children.back().members.reserve(counts.members);
  }
  if (!children.empty()) {
    for_each_step(branch, toward, [&](const PathBranch::Member& member) {
      const uint32_t child = tallies_[tree_.routine[member.path]].child;
      if (child != UINT32_MAX) join_branch(children[child], member);
    });
  }
  for (const RoutineId routine : reached) tallies_[routine] = {};
  sort_branches(children);
  return children;
}

std::vector<PathBranch> PathExplorer::listed_neighbours(RoutineId routine,
                                                        CallDirection toward) const {
  std::vector<PathBranch> neighbours;
  for (const auto& [caller, callee, weight] : weights_.series().listed_calls) {
    const auto [from, to] =
        toward == CallDirection::callees ? std::pair(caller, callee) : std::pair(callee, caller);
    if (from == routine) neighbours.push_back({to, weight});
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
    boxes.push_back({branch.routine, depth, offset, branch.weight, branch.base});
    if (depth == shape.max_depth) continue;
    std::vector<PathBranch> children = explorer.expand(branch, shape.toward, shape.least);
    if (shape.by_name) std::ranges::sort(children, {}, &PathBranch::routine);
    const auto first = static_cast<ptrdiff_t>(pending.size());
    Weight edge = offset;
    for (PathBranch& child : children) {
      const Weight left = std::exchange(edge, edge + child.weight);
      pending.push_back({std::move(child), depth + 1, left});
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return boxes;
}

}  // namespace proflens
