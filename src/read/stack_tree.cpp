#include "read/stack_tree.h"

#include <utility>

#include "read/input_limits.h"

namespace proflens {

StackNodeId StackTree::add(const Node& node) {
  const uint32_t above = node.caller == above_roots ? 0 : nodes_[node.caller].depth;
  return nodes_.add({node, no_id<StackId>, above + 1});
}

StackNodeId StackTree::callee(StackNodeId caller, LocationId location) {
  const auto [entry, is_new] = callees_.try_emplace({index_of(caller), index_of(location)});
  if (is_new) entry->second = add({.caller = caller, .location = location});
  return entry->second;
}

void StackTree::announce_sampled(StackNodeId id) {
  if (std::exchange(nodes_[id].is_sampled, true)) return;
  if (nodes_[id].depth > limits::stack_depth) throw Error::in_file(file_, stack_too_deep());
  stack_bytes_ += nodes_[id].depth * sizeof(LocationId);
  if (stack_bytes_ > limits::whole_input_bytes) throw Error::in_file(file_, stacks_too_large());
}

StackId StackTree::stack_of(StackNodeId id) {
  if (nodes_[id].stack != no_id<StackId>) return nodes_[id].stack;
  announce_sampled(id);
  chain_.clear();
  size_t depth = 0;
  for (StackNodeId at = id; at != above_roots; at = nodes_[at].caller) {
    const Node& node = nodes_[at];
    const bool is_plain = at == id || node.when_calling == no_id<LocationId>;
    chain_.push_back(is_plain ? node.location : node.when_calling);
    depth += std::max(profile_.locations[chain_.back()].frame_count, 1U);
  }
  if (depth > limits::stack_depth) throw Error::in_file(file_, stack_too_deep());

  return nodes_[id].stack = profile_.stacks.intern(chain_);
}

}  // namespace proflens
