// Puts stacks in the order in which a walk of their tree would meet them.
#pragma once

#include <cstdint>
#include <vector>

#include "model/stack_table.h"

namespace proflens {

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

}  // namespace proflens
