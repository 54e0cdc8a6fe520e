// A node stays open while later chains may go through it. Its closed children wait until it closes
// too, so that they come to lie together.
#include "views/report/chain_trees.h"

namespace proflens {

TreeNodeId ChainTrees::add(std::span<const TreeChain> chains) {
  path_.emplace_back();
  for (const TreeChain& chain : chains) {
    close_beyond(chain.shared);
    if (chain.frames.size() > chain.shared)
      path_.push_back({{.frames = chain.frames}, waiting_.size()});
    path_.back().node.total.add(chain.amount);
  }
  close_beyond(0);
  return place(close_last());
}

void ChainTrees::close_beyond(uint32_t depth) {
  while (path_.back().node.frames.size() > depth) {
    TreeNode node = close_last();
    if (path_.back().node.frames.size() < depth)
      path_.push_back({{.frames = node.frames.part(0, depth)}, waiting_.size()});
    TreeNode& parent = path_.back().node;
    node.frames = node.frames.part(parent.frames.size(), node.frames.size() - parent.frames.size());
    parent.total.add(node.total);
    waiting_.push_back(node);
  }
}

inline TreeNode ChainTrees::close_last() {
  auto [node, first_waiting] = path_.back();
  path_.pop_back();
  node.distance_to_children = static_cast<int32_t>(nodes_.size());
  node.child_count = static_cast<uint32_t>(waiting_.size() - first_waiting);
  for (const TreeNode& child : std::span(waiting_).subspan(first_waiting)) place(child);
  waiting_.resize(first_waiting);
  return node;
}

inline TreeNodeId ChainTrees::place(TreeNode node) {
  node.distance_to_children -= static_cast<int32_t>(nodes_.size());
  return nodes_.add(node);
}

}  // namespace proflens
