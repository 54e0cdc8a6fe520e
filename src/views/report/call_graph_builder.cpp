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

#include <array>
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
    branches_.clear();
    GraphAmount& own = graph_[open.node].own;
    for (size_t next = open.begin; next < slices_.size(); taken = 0) {
      branch_of_slice_.resize(slices_.size() - open.begin);
      weigh_slices(std::span(slices_).subspan(next), taken, &branch_of_slice_[next - open.begin],
                   own);
      next = slices_.size();
      add_slices_below(own);
    }
    live_.clear();
    for (uint32_t branch = 0; branch < branches_.size(); ++branch) {
      if (threshold_.least == INT64_MIN || branches_[branch].amount != GraphAmount{})
        live_.push_back(branch);
    }
  }

  void weigh_slices(std::span<CallchainSlice> slices, uint32_t taken, uint32_t* branch_of_slice,
                    GraphAmount& own) {
    constexpr ptrdiff_t look_ahead = 16;
    for (CallchainSlice& slice : slices) {
      if (&slices.back() - &slice >= look_ahead)
        __builtin_prefetch((&slice)[look_ahead].frames.address_of(taken));
      if (slice.frames.size() == taken) {
        *branch_of_slice++ = ended;
        own.add(slice.amount);
        if (!slice.below.empty()) below_ended_.push_back(slice.below);
        continue;
      }
      slice.frames = slice.frames.part(taken, slice.frames.size() - taken);
      const uint32_t branch = *branch_of_slice++ = branch_for(frame_numbers_[slice.frames[0]]);
      branches_[branch].amount.add(slice.amount);
      ++branches_[branch].count;
    }
  }

  // In bulk, so that the cache misses overlap. What they weigh did not end at the node after all.
  void add_slices_below(GraphAmount& own) {
    constexpr ptrdiff_t look_ahead = 8;
    for (const std::span<const TreeNode>& nodes : below_ended_) {
      if (&below_ended_.back() - &nodes >= look_ahead) {
        __builtin_prefetch(&(&nodes)[look_ahead].front());
        __builtin_prefetch(&(&nodes)[look_ahead].back().child_count);
      }
      for (const TreeNode& node : nodes) {
        own.add(node.total.negated());
        slices_.push_back(CallchainSlice::of(node));
      }
    }
    below_ended_.clear();
  }

  // Both tables serve all nodes and are never cleared, so an entry may be left from another one.
  // It is trusted only if its branch starts with this frame.
  uint32_t branch_for(uint32_t frame) {
    const auto is_right = [&](uint32_t branch) {
      return branch < branches_.size() && branches_[branch].frame == frame;
    };
    uint32_t& recent = recent_branches_[frame % recent_branches_.size()];
    if (is_right(recent)) return recent;
    uint32_t& branch = branch_of_frame_[frame];
    if (!is_right(branch)) {
      branch = static_cast<uint32_t>(branches_.size());
      branches_.push_back({frame});
    }
    return recent = branch;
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
  std::vector<std::span<const TreeNode>> below_ended_;
  HashMap<uint32_t, uint32_t> branch_of_frame_;
  std::array<uint32_t, 512> recent_branches_{};  // the same, by a frame's low bits
  std::vector<CallchainSlice> moved_;
};

}  // namespace

CallGraph grow_graph(std::vector<CallchainSlice> slices,
                     const IdVector<FrameId, uint32_t>& frame_numbers, GraphThreshold threshold) {
  return CallGraphBuilder(std::move(slices), frame_numbers, threshold).grow();
}

}  // namespace proflens
