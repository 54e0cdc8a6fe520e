// Every distinct call path of a profile, from the root down, as columns in preorder. A subtree is
// then a range of ids, so one prefix sum gives the self and inclusive weight of every path, and the
// interactive views can answer a key or a click without going back to the stacks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/profile.h"
#include "model/stack_table.h"

namespace proflens {

// Puts stacks in the order in which a walk of their tree would meet them.

// A function as the visual views know it: see Routine.
enum class RoutineId : uint32_t {};

// A stack that is read from its root, where it lies.
struct CallChain {
  const LocationId* past_root = nullptr;
  uint32_t size = 0;
  uint32_t table = 0;   // where its steps' routines begin in CallChains::routines
  uint32_t number = 0;  // its place before ordering
  uint64_t key = 0;     // scratch

  const LocationId& step(size_t depth) const { return *(past_root - 1 - depth); }
};

struct CallChains {
  std::vector<CallChain> all;
  std::vector<RoutineId> routines;

  RoutineId routine_at(const CallChain& chain, size_t depth) const {
    return routines[chain.table + index_of(chain.step(depth))];
  }
};

// Chains that begin alike become neighbours, and each comes before those that go on from it.
// Returns how many routines each has in common with the one before it.
std::vector<uint32_t> order_call_chains(CallChains& chains, unsigned jobs);

enum class CallNodeId : uint32_t {};
// The root, or a path on which a stack ends. Only those have weight of their own.
enum class TipId : uint32_t {};

inline constexpr CallNodeId root_path{0};
inline constexpr RoutineId root_routine{0};

struct CallTree {
  IdVector<CallNodeId, RoutineId> routine;
  IdVector<CallNodeId, CallNodeId> parent;
  IdVector<CallNodeId, CallNodeId> end;  // one past its last descendant
  IdVector<CallNodeId, TipId> next_tip;  // itself, or the first after it; also for the root's end
  IdVector<TipId, CallNodeId> tips;      // ascending

  size_t size() const { return routine.size(); }
  // The paths that end in a routine and have it nowhere above.
  std::vector<CallNodeId> outermost(RoutineId sought) const;
};

// Its ids are provisional until finish().
class PathTreeBuilder {
 public:
  explicit PathTreeBuilder(size_t routine_count);

  CallNodeId add_chain(std::span<const RoutineId> leaf_first);
  // Stacks that no row has are left out. The profile must live until finish().
  IdVector<StackId, CallNodeId> add_stacks(const Profile& profile,
                                           const IdVector<FunctionId, RoutineId>& routines);
  // Fills `tree` and returns the final id of each provisional one.
  IdVector<CallNodeId, CallNodeId> finish(CallTree& tree, unsigned jobs) &&;

 private:
  CallNodeId add(Stack steps, size_t table);

  CallChains chains_;
  std::vector<LocationId> steps_;  // kept for its memory
  Arena copies_;
};

}  // namespace proflens
