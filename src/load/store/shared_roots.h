// Stacks in a sequence, each told by how many outermost frames it shares with the one before and by
// the rest. For sorted stacks that is a fraction of their size. Outermost frame first:
//
//   main;a;b   main;a;c   main;d      are      0, main;a;b   2, c   1, d
#pragma once

#include <vector>

#include "model/stack_table.h"

namespace proflens {

size_t shared_root_depth(Stack left, Stack right);

class StackExpander {
 public:
  // Throws if the stack before has fewer than `shared` frames.
  void add(size_t shared, Stack rest);
  // The stacks must be distinct.
  StackTable finish() && { return {std::move(stacks_), std::move(memory_)}; }

 private:
  IdVector<StackId, Stack> stacks_;
  Arena memory_;
  std::vector<LocationId> chain_;
};

}  // namespace proflens
