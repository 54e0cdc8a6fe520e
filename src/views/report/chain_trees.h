#pragma once

#include <span>
#include <vector>

#include "base/weight.h"
#include "query/frames.h"

namespace proflens {

struct GraphAmount {
  Weight period = 0;
  Weight samples = 0;

  // A sum may pass 64 bits on its way, since some weight is added twice and then taken back. So it
  // wraps around; that the results fit was checked when the entries were summed.
  void add(const GraphAmount& other) {
    period = static_cast<Weight>(static_cast<uint64_t>(period) + other.period);
    samples = static_cast<Weight>(static_cast<uint64_t>(samples) + other.samples);
  }
  GraphAmount negated() const {
    return {static_cast<Weight>(-static_cast<uint64_t>(period)),
            static_cast<Weight>(-static_cast<uint64_t>(samples))};
  }
  bool operator==(const GraphAmount&) const = default;
};

struct TreeChain {
  Callchain frames;
  GraphAmount amount;
  uint32_t shared = 0;  // frames that it has in common with the chain before it
};

// A run of frames that ends where chains part, or where one of them ends.
struct TreeNode {
  Callchain frames;
  GraphAmount total;
  int32_t distance_to_children = 0;  // which lie together
  uint32_t child_count = 0;

  std::span<const TreeNode> children() const { return {this + distance_to_children, child_count}; }
};

enum class TreeNodeId : uint32_t {};

// Trees that hold what chains have in common once, so that a graph is grown from few slices.
class ChainTrees {
 public:
  // Returns the new tree's root, which has no frames. It reads none either. Any order of the chains
  // gives a tree, and a sorted one the smallest.
  TreeNodeId add(std::span<const TreeChain> chains);
  void reserve(size_t chain_count) { nodes_.reserve(2 * chain_count); }
  void shrink_to_fit() { nodes_.shrink_to_fit(); }

  const TreeNode& operator[](TreeNodeId id) const { return nodes_[id]; }
  TreeNodeId id_of(const TreeNode& node) const { return id_at<TreeNodeId>(&node - nodes_.data()); }

 private:
  struct OpenNode {
    TreeNode node;  // its frames reach back to the root
    size_t first_waiting = 0;
  };

  void close_beyond(uint32_t depth);
  TreeNode close_last();
  TreeNodeId place(TreeNode node);

  IdVector<TreeNodeId, TreeNode> nodes_;  // children before their parent
  std::vector<OpenNode> path_;
  std::vector<TreeNode> waiting_;  // with their children's index in place of the distance
};

}  // namespace proflens
