#include "load/store/shared_roots.h"

#include <algorithm>

#include "base/error.h"

namespace proflens {

size_t shared_root_depth(Stack left, Stack right) {
  return std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first -
         left.rbegin();
}

void StackExpander::add(size_t shared, Stack rest) {
  const Stack before = stacks_.empty() ? Stack() : stacks_.back();
  if (shared > before.size()) throw Error("a path shares more frames than the one before has");
  chain_.assign(rest.begin(), rest.end());
  chain_.insert(chain_.end(), before.last(shared).begin(), before.last(shared).end());
  stacks_.add(memory_.copy(Stack(chain_)));
}

}  // namespace proflens
