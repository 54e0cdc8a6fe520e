#pragma once

#include <span>
#include <vector>

#include "views/report/callchains.h"

namespace proflens {

struct GraphAmount {
  Weight period = 0;
  Weight samples = 0;

  void add(const GraphAmount& other) {
    add_weight(period, other.period);
    add_weight(samples, other.samples);
  }
  bool operator==(const GraphAmount&) const = default;
};

// A run of frames that ends where chains part, or where one of them ends.
struct alignas(64) GraphNode {
  Callchain frames;
  GraphAmount total;
  GraphAmount own;  // of the chains that end with it
  uint32_t parent = 0;
  int32_t distance_to_children = 0;  // which lie together, in the same graph
  uint32_t child_count = 0;

  // In a grown graph: those that reach the threshold, heaviest first.
  std::span<const GraphNode> children() const { return {this + distance_to_children, child_count}; }
};

// Node 0 is the root, which has no frames.
using CallGraph = std::vector<GraphNode>;

struct TreeChain {
  Callchain frames;
  GraphAmount amount;
  uint32_t shared = 0;  // frames that it has in common with the chain before it
};

// Holds what chains have in common once, so that a graph is grown from few slices. It reads no
// frames. Any order gives a tree, and a sorted one the smallest.
class ChainTree {
 public:
  ChainTree() = default;
  explicit ChainTree(std::span<const TreeChain> chains);

  const GraphNode& root() const { return nodes_.back(); }

 private:
  std::vector<GraphNode> nodes_;  // children before their parent
};

// Frames to merge into a graph: a chain, or the end of a tree's node and all that is under it.
struct CallchainSlice {
  Callchain frames;
  GraphAmount amount;
  const GraphNode* node = nullptr;
};

struct GraphThreshold {
  Weight least = INT64_MIN;  // by default, even branches that weigh nothing stay
  double min_share = 0;      // if not 0: of what the parent passes on to its children
};

// Merges slices, which may continue in other graphs. Frames with the same number are one.
CallGraph grow_graph(std::vector<CallchainSlice> slices,
                     const IdVector<FrameId, uint32_t>& frame_numbers, GraphThreshold threshold);

}  // namespace proflens
