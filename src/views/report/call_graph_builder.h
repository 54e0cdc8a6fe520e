#pragma once

#include <span>
#include <vector>

#include "views/report/chain_trees.h"

namespace proflens {

// A run of frames that ends where chains part, or where one of them ends.
struct GraphNode {
  Callchain frames;
  GraphAmount total;
  GraphAmount own;  // of the chains that end with it
  uint32_t parent = 0;
  int32_t distance_to_children = 0;  // which lie together, in the same graph
  uint32_t child_count = 0;

  // Those that reach the threshold, heaviest first.
  std::span<const GraphNode> children() const { return {this + distance_to_children, child_count}; }
};

// Node 0 is the root, which has no frames.
using CallGraph = std::vector<GraphNode>;

// Frames to merge into a graph: a chain, or the end of a tree's node and all that is under it.
struct CallchainSlice {
  Callchain frames;
  GraphAmount amount;
  std::span<const TreeNode> below;

  // From one of a node's frames on.
  static CallchainSlice of(const TreeNode& node, uint32_t frame = 0) {
    return {node.frames.part(frame, node.frames.size() - frame), node.total, node.children()};
  }
};

struct GraphThreshold {
  Weight least = INT64_MIN;  // by default, even branches that weigh nothing stay
  double min_share = 0;      // if not 0: of what the parent passes on to its children
};

// Merges slices, which may continue in trees. Frames with the same number are one.
CallGraph grow_graph(std::vector<CallchainSlice> slices,
                     const IdVector<FrameId, uint32_t>& frame_numbers, GraphThreshold threshold);

}  // namespace proflens
