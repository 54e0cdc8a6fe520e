// Trees of callers and callees, made a level at a time. A branch stands for a set of paths; to
// expand it, each moves one step up or down, and they are partitioned by the function they reach.
#pragma once

#include <vector>

#include "query/call_tree/path_weights.h"

namespace proflens {

enum class CallDirection : uint8_t { callees, callers };

struct PathBranch {
  struct Member {
    CallNodeId path;
    Weight weight;
    Weight base;
  };
  FunctionKeyId function_key = root_function;
  Weight weight = 0;
  Weight base = 0;  // in the profile that it is compared with
  std::vector<Member> members;
};

class PathExplorer {
 public:
  explicit PathExplorer(const PathWeights& weights, const PathWeights* base = nullptr);

  // All samples. Towards callers, its children are the functions that were running.
  PathBranch whole() const;
  // The stacks that a function is on, from its outermost call; or those that end in it.
  PathBranch stacks_with(FunctionKeyId function_key) const;
  PathBranch stacks_ending_in(FunctionKeyId function_key) const;
  // Heaviest first, without those lighter than `least`.
  std::vector<PathBranch> expand(const PathBranch& branch, CallDirection direction,
                                 Weight least = 1);
  // The weight of the branches that the last expansion left out.
  Weight left_out() const { return left_out_; }
  // The calls that a listing has in place of stacks.
  std::vector<PathBranch> listed_neighbours(FunctionKeyId function_key,
                                            CallDirection direction) const;

 private:
  PathBranch::Member subtree(CallNodeId path) const;
  PathBranch::Member leaf(LeafId id) const;
  template <class Visit>
  void for_each_step(const PathBranch& branch, CallDirection direction, const Visit& visit) const;

  struct Counts {
    Weight weight = 0;
    uint32_t members = 0;
    uint32_t child = UINT32_MAX;
  };
  const CallTree& tree_;
  const PathWeights& weights_;
  const PathWeights* base_;
  IdVector<FunctionKeyId, Counts> tallies_;  // blank between calls

  Weight left_out_ = 0;
};

struct FlameBox {
  FunctionKeyId function_key{};
  uint32_t depth = 0;
  Weight offset = 0;  // of its left edge
  Weight weight = 0;
  Weight base = 0;
  Weight wide = 0;    // of the children that have boxes
  Weight narrow = 0;  // of those that are too light for one
};

struct FlameShape {
  CallDirection direction = CallDirection::callees;
  Weight least = 1;
  uint32_t max_depth = UINT32_MAX;
  bool by_name = false;  // else heaviest first
};

// In preorder, from `top` itself.
std::vector<FlameBox> lay_out_flame(PathExplorer& explorer, const PathBranch& top,
                                    const FlameShape& shape);

}  // namespace proflens
