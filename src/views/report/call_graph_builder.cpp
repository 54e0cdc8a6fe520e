// Depth first: a node's slices are sorted into branches by their next frame, and each branch that
// reaches the threshold is grown in turn. The slices of all open nodes lie in one vector, used as
// a stack, so that growing allocates almost nothing.
//
//   slices        graph      a and b are one node, since no slice ends or leaves between them
//   a b c d  1    a b  7
//   a b e    2      e  6
//   a b e f  4        f  4
//                   c d  1
#include "views/report/call_graph_builder.h"

#include <cmath>

#include "base/hash.h"

namespace proflens {
namespace {

class CallGraphBuilder {
 public:
  CallGraphBuilder(std::vector<CallchainSlice> slices,
                   const IdVector<FrameId, uint32_t>& frame_numbers, GraphThreshold threshold)
      : frame_numbers_(frame_numbers), threshold_(threshold), slices_(std::move(slices)) {}

  CallGraph grow() {
    graph_.emplace_back();
    for (const CallchainSlice& slice : slices_) graph_[0].total.add(slice.amount);
    weigh_branches({0, 0});
    split({0, 0});
    while (!open_.empty()) {
      const OpenNode open = open_.back();
      open_.pop_back();
      follow_run(open);
      split(open);
    }
    return std::move(graph_);
  }

 private:
  // Its slices are those from `begin` on, and all start with its first frame.
  struct OpenNode {
    uint32_t node;
    size_t begin;
  };
  struct Branch {
    uint32_t frame;
    GraphAmount amount;
    size_t count = 0;
    size_t next = nowhere;  // where its next slice goes
  };
  static constexpr size_t nowhere = SIZE_MAX;
  static constexpr uint32_t ended = UINT32_MAX;

  // Takes frames for as long as all slices agree and none ends.
  void follow_run(const OpenNode& open) {
    for (uint32_t length = 0;;) {
      const uint32_t taken = slices_.size() == open.begin + 1 ? slices_.back().frames.size() : 1;
      length += taken;
      // A slice's frames are part of a whole chain, in which the rest of the run comes before.
      graph_[open.node].frames = slices_[open.begin].frames.part(int64_t{taken} - length, length);
      weigh_branches(open, taken);
      if (graph_[open.node].own != GraphAmount{} || live_.size() != 1) return;
      size_t kept = open.begin;
      for (size_t index = open.begin; index < slices_.size(); ++index) {
        if (branch_of_slice_[index - open.begin] == live_[0]) slices_[kept++] = slices_[index];
      }
      slices_.resize(kept);
    }
  }

  // Moves the slices on by `taken` frames, and groups them by the frame that follows.
  void weigh_branches(const OpenNode& open, uint32_t taken = 0) {
    constexpr size_t look_ahead = 12;
    branches_.clear();
    branch_of_slice_.clear();
    const size_t old_end = slices_.size();
    for (size_t index = open.begin; index < slices_.size(); ++index) {
      if (index + look_ahead < slices_.size()) {
        const CallchainSlice& soon = slices_[index + look_ahead];
        __builtin_prefetch(soon.frames.address_of(0));
        if (soon.frames.size() == taken) __builtin_prefetch(soon.node);
      }
      CallchainSlice& slice = slices_[index];
      const uint32_t skipped = index < old_end ? taken : 0;
      if (slice.frames.size() == skipped) {
        branch_of_slice_.push_back(ended);
        end_slice(slice, graph_[open.node]);
        continue;
      }
      slice.frames = slice.frames.part(skipped, slice.frames.size() - skipped);
      branch_of_slice_.push_back(branch_for(frame_numbers_[slice.frames[0]]));
      branches_[branch_of_slice_.back()].amount.add(slice.amount);
      ++branches_[branch_of_slice_.back()].count;
    }
    live_.clear();
    for (uint32_t branch = 0; branch < branches_.size(); ++branch) {
      if (threshold_.least == INT64_MIN || branches_[branch].amount != GraphAmount{})
        live_.push_back(branch);
    }
  }

  void end_slice(const CallchainSlice& slice, GraphNode& at) {
    const GraphNode* node = slice.node;
    at.own.add(node != nullptr ? node->own : slice.amount);
    if (node == nullptr) return;
    for (const GraphNode& child : node->children()) {
      slices_.push_back({child.frames, child.total, &child});
    }
  }

  uint32_t branch_for(uint32_t frame) {
    constexpr size_t few = 4;
    const auto count = static_cast<uint32_t>(branches_.size());
    for (uint32_t branch = 0; branch < std::min<size_t>(count, few); ++branch) {
      if (branches_[branch].frame == frame) return branch;
    }
    // The table serves all nodes and is never cleared, so an entry may be left from another one.
    // It is trusted only if its branch starts with this frame.
    uint32_t unlisted = count;
    uint32_t& branch = count < few ? unlisted : branch_of_frame_[frame];
    if (branch >= count || branches_[branch].frame != frame) {
      branch = count;
      branches_.push_back({frame});
    }
    return branch;
  }

  void split(const OpenNode& open) {
    GraphNode& node = graph_[open.node];
    const auto passed_on = static_cast<double>(node.total.period - node.own.period);
    const Weight least = threshold_.min_share == 0
                             ? threshold_.least
                             : static_cast<Weight>(std::ceil(passed_on * threshold_.min_share));
    std::erase_if(live_, [&](uint32_t branch) { return branches_[branch].amount.period < least; });
    std::ranges::sort(live_, {}, [&](uint32_t branch) {
      return std::pair(~branches_[branch].amount.period, branches_[branch].frame);
    });
    node.distance_to_children = static_cast<int32_t>(graph_.size() - open.node);
    node.child_count = static_cast<uint32_t>(live_.size());

    size_t kept = 0;
    for (const uint32_t index : live_) {
      Branch& branch = branches_[index];
      branch.next = std::exchange(kept, kept + branch.count);
      open_.push_back({static_cast<uint32_t>(graph_.size()), open.begin + branch.next});
      graph_.push_back({.total = branch.amount, .parent = open.node});
    }
    if (moved_.size() < kept) moved_.resize(kept);
    for (size_t index = open.begin; kept > 0 && index < slices_.size(); ++index) {
      const uint32_t branch = branch_of_slice_[index - open.begin];
      if (branch != ended && branches_[branch].next != nowhere) {
        moved_[branches_[branch].next++] = slices_[index];
      }
    }
    slices_.resize(open.begin + kept);
    std::copy_n(moved_.begin(), kept, slices_.begin() + open.begin);
  }

  const IdVector<FrameId, uint32_t>& frame_numbers_;
  GraphThreshold threshold_;
  std::vector<CallchainSlice> slices_;
  CallGraph graph_;
  std::vector<OpenNode> open_;
  std::vector<Branch> branches_;
  std::vector<uint32_t> live_;  // the branches whose slices do not cancel out
  std::vector<uint32_t> branch_of_slice_;
  HashMap<uint32_t, uint32_t> branch_of_frame_;
  std::vector<CallchainSlice> moved_;
};

}  // namespace

// A node stays open while later chains may go through it. Its closed children wait until it closes
// too, so that they come to lie together.
ChainTree::ChainTree(std::span<const TreeChain> chains) {
  struct Open {
    GraphNode node;  // its frames reach back to the root
    size_t first_waiting;
  };
  std::vector<Open> path(1);
  std::vector<GraphNode> waiting;  // with their children's index in place of the distance
  const auto place = [&](GraphNode node) {
    node.distance_to_children -= static_cast<int32_t>(nodes_.size());
    nodes_.push_back(node);
  };
  const auto close_last = [&] {
    auto [node, first_waiting] = path.back();
    path.pop_back();
    node.distance_to_children = static_cast<int32_t>(nodes_.size());
    node.child_count = static_cast<uint32_t>(waiting.size() - first_waiting);
    std::ranges::for_each(std::span(waiting).subspan(first_waiting), place);
    waiting.resize(first_waiting);
    return node;
  };
  const auto close_beyond = [&](uint32_t depth) {
    while (path.back().node.frames.size() > depth) {
      GraphNode node = close_last();
      if (path.back().node.frames.size() < depth)
        path.push_back({{.frames = node.frames.part(0, depth)}, waiting.size()});
      GraphNode& parent = path.back().node;
      node.frames =
          node.frames.part(parent.frames.size(), node.frames.size() - parent.frames.size());
      parent.total.add(node.total);
      waiting.push_back(node);
    }
  };

  nodes_.reserve((2 * chains.size()) + 1);
  for (const TreeChain& chain : chains) {
    close_beyond(chain.shared);
    if (chain.frames.size() > chain.shared)
      path.push_back({{.frames = chain.frames}, waiting.size()});
    path.back().node.own.add(chain.amount);
    path.back().node.total.add(chain.amount);
  }
  close_beyond(0);
  place(close_last());
}

CallGraph grow_graph(std::vector<CallchainSlice> slices,
                     const IdVector<FrameId, uint32_t>& frame_numbers, GraphThreshold threshold) {
  return CallGraphBuilder(std::move(slices), frame_numbers, threshold).grow();
}

}  // namespace proflens
