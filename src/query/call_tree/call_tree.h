// Every distinct call path of a profile, from the root down, as columns in preorder. A subtree is
// then a range of ids, so one prefix sum gives the self and inclusive weight of every path, and the
// interactive views can answer a key or a click without going back to the stacks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "query/chain_order.h"

namespace proflens {

// A function as the visual views know it: see FunctionKey.
enum class FunctionKeyId : uint32_t {};

enum class CallNodeId : uint32_t {};
// The root, or a path on which some stack ends, even if others go on from it.
// Only those have weight of their own.
enum class LeafId : uint32_t {};

inline constexpr CallNodeId root_node{0};
inline constexpr FunctionKeyId root_function{0};

struct CallTree {
  IdVector<CallNodeId, FunctionKeyId> function_key;
  IdVector<CallNodeId, CallNodeId> parent;
  IdVector<CallNodeId, CallNodeId> end;    // one past its last descendant
  IdVector<CallNodeId, LeafId> next_leaf;  // itself, or the first after it; also for the root's end
  IdVector<LeafId, CallNodeId> leaves;     // ascending

  size_t size() const { return function_key.size(); }
  // The paths that end in a function and have it nowhere above.
  std::vector<CallNodeId> outermost(FunctionKeyId sought) const;
};

// Its ids are provisional until finish().
class CallTreeBuilder {
 public:
  explicit CallTreeBuilder(size_t key_count);

  CallNodeId add_chain(std::span<const FunctionKeyId> leaf_first);
  // Stacks that no row has are left out. The profile must live until finish().
  IdVector<StackId, CallNodeId> add_stacks(
      const Profile& profile, const IdVector<FunctionId, FunctionKeyId>& function_keys);
  // Fills `tree` and returns the final id of each provisional one.
  IdVector<CallNodeId, CallNodeId> finish(CallTree& tree, unsigned jobs) &&;

 private:
  CallNodeId add(Callchain leaf_first, size_t table);

  ChainList chains_;
  std::vector<FrameId> frames_;  // kept for its memory
  Arena copies_;
};

}  // namespace proflens
