#include "analyze/path_tree.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/parallel.h"

namespace proflens {
namespace {

// Merging the threads' tries is serial, so more of them would gain nothing.
constexpr unsigned most_trie_parts = 4;

// A compact table for the hot loop. A location with inlined frames has no_id.
IdVector<LocationId, RoutineId> sole_routines(const Profile& profile,
                                              const IdVector<FunctionId, RoutineId>& routines) {
  IdVector<LocationId, RoutineId> sole;
  for (const LocationId location : profile.locations.ids()) {
    const auto frames = profile.frames_of(location);
    sole.add(frames.size() == 1 ? routines[frames[0].function] : no_id<RoutineId>);
  }
  return sole;
}

}  // namespace

// Most paths have one child, which usually lies next to them in memory. Only the later children
// go through the hash table, whose cache misses would otherwise be the whole cost.
class PathTreeBuilder::Trie {
 public:
  struct Node {
    PathId parent;
    RoutineId routine;
    PathId first_child;  // the root stands for none
  };
  IdVector<PathId, Node> nodes{Node{root_path, root_routine, root_path}};

  PathId child(PathId parent, RoutineId routine) {
    const PathId first = nodes[parent].first_child;
    if (first != root_path && nodes[first].routine == routine) return first;
    const auto next = id_at<PathId>(nodes.size());
    if (first == root_path) {
      nodes[parent].first_child = next;
    } else {
      const auto [found, is_new] =
          later_children_.try_emplace(index_of(parent) << 32 | index_of(routine), next);
      if (!is_new) return found->second;
    }
    if (next == no_id<PathId>) throw Error("the profile has more than 2^32 - 1 call paths");
    return nodes.add({parent, routine, root_path});
  }

  // A stack shares its outer frames with the one before it more often than not.
  template <class Step>
  PathId add_stack(Stack stack, const Step& step) {
    auto frame =
        std::mismatch(stack.rbegin(), stack.rend(), previous_.rbegin(), previous_.rend()).first;
    size_t depth = frame - stack.rbegin();
    if (trail_.size() <= stack.size()) trail_.resize(stack.size() + 1);
    PathId path = trail_[depth];
    for (; frame != stack.rend(); ++frame) trail_[++depth] = path = step(path, *frame);
    previous_ = stack;
    return path;
  }

  void forget_previous_stack() { previous_ = {}; }

  IdVector<PathId, PathId> absorb(const Trie& other) {
    IdVector<PathId, PathId> ours(other.nodes.size(), root_path);
    for (size_t index = 1; index < other.nodes.size(); ++index) {
      const Node& node = other.nodes[id_at<PathId>(index)];
      ours[id_at<PathId>(index)] = child(ours[node.parent], node.routine);
    }
    return ours;
  }

 private:
  HashMap<uint64_t, PathId> later_children_;
  Stack previous_;
  std::vector<PathId> trail_;  // the previous stack's path at each depth
};

PathTreeBuilder::PathTreeBuilder() : trie_(std::make_unique<Trie>()) {}
PathTreeBuilder::~PathTreeBuilder() = default;

PathId PathTreeBuilder::child(PathId parent, RoutineId routine) {
  return trie_->child(parent, routine);
}

IdVector<StackId, PathId> PathTreeBuilder::add_stacks(
    const Profile& profile, const IdVector<FunctionId, RoutineId>& routines, unsigned jobs) {
  const IdVector<LocationId, RoutineId> sole = sole_routines(profile, routines);
  IdVector<StackId, PathId> paths(profile.stacks.size(), root_path);
  IdVector<StackId, uint8_t> seen(profile.stacks.size());
  std::vector<StackId> used;
  for (const Row& row : profile.rows) {
    if (std::exchange(seen[row.stack], 1) == 0) used.push_back(row.stack);
  }

  const unsigned parts = std::min(jobs, most_trie_parts);
  std::vector<Trie> tries(parts);
  std::vector<std::span<const StackId>> shares(parts);
  parallel_ranges(parts, used.size(), [&](size_t part, size_t begin, size_t end) {
    Trie trie = std::move(part == 0 ? *trie_ : tries[part]);  // on this thread's own cache lines
    const auto step = [&](PathId path, LocationId location) {
      if (sole[location] != no_id<RoutineId>) return trie.child(path, sole[location]);
      const auto frames = profile.frames_of(location);
      for (size_t at = frames.size(); at-- > 0;) {
        path = trie.child(path, routines[frames[at].function]);
      }
      return path;
    };
    shares[part] = std::span(used).subspan(begin, end - begin);
    for (const StackId stack : shares[part]) {
      paths[stack] = trie.add_stack(profile.stacks[stack], step);
    }
    trie.forget_previous_stack();
    tries[part] = std::move(trie);
  });

  *trie_ = std::move(tries[0]);
  for (size_t part = 1; part < parts; ++part) {
    const IdVector<PathId, PathId> merged = trie_->absorb(tries[part]);
    for (const StackId stack : shares[part]) paths[stack] = merged[paths[stack]];
  }
  return paths;
}

IdVector<PathId, PathId> PathTreeBuilder::finish(PathTree& tree) const {
  const auto& nodes = trie_->nodes;
  // A node's entry is first the size of its subtree, then the place of its next child.
  IdVector<PathId, uint32_t> span(nodes.size(), 1);
  for (size_t index = nodes.size() - 1; index > 0; --index) {
    span[nodes[id_at<PathId>(index)].parent] += span[id_at<PathId>(index)];
  }
  IdVector<PathId, PathId> placed(nodes.size(), root_path);
  tree.routine.assign(nodes.size(), root_routine);
  tree.parent.assign(nodes.size(), root_path);
  tree.end.assign(nodes.size(), id_at<PathId>(nodes.size()));
  span[root_path] = 1;
  for (size_t index = 1; index < nodes.size(); ++index) {
    const auto node = id_at<PathId>(index);
    const PathId parent = nodes[node].parent;
    const uint32_t place = span[parent];
    span[parent] += std::exchange(span[node], place + 1);
    const PathId path = placed[node] = id_at<PathId>(place);
    tree.routine[path] = nodes[node].routine;
    tree.parent[path] = placed[parent];
    tree.end[path] = id_at<PathId>(span[parent]);
  }
  return placed;
}

}  // namespace proflens
