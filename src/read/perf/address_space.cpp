#include "read/perf/address_space.h"

#include "base/hash.h"

namespace proflens {

struct AddressSpace::Editor {
  Arena& arena;

  const Node* make(Node node) const { return arena.copy<Node>({&node, 1}).data(); }
  const Node* with_children(const Node& node, const Node* lower, const Node* higher) const {
    if (lower == node.lower && higher == node.higher) return &node;
    return make({node.start, node.end, node.region, lower, higher});
  }

  // Every range of `low` lies below every range of `high`.
  const Node* join(const Node* low, const Node* high) const {
    if (low == nullptr || high == nullptr) return low != nullptr ? low : high;
    if (hash_words(low->start) > hash_words(high->start)) {
      return with_children(*low, low->lower, join(low->higher, high));
    }
    return with_children(*high, join(low, high->lower), high->higher);
  }

  const Node* below(const Node* node, uint64_t limit) const {
    if (node == nullptr) return nullptr;
    if (node->start >= limit) return below(node->lower, limit);
    if (node->end > limit) return make({node->start, limit, node->region, node->lower, nullptr});
    return with_children(*node, node->lower, below(node->higher, limit));
  }

  const Node* from(const Node* node, uint64_t limit) const {
    if (node == nullptr) return nullptr;
    if (node->end <= limit) return from(node->higher, limit);
    if (node->start < limit) return join(make({limit, node->end, node->region}), node->higher);
    return with_children(*node, from(node->lower, limit), node->higher);
  }
};

AddressSpace AddressSpace::with(uint64_t start, uint64_t end, const MemoryMapping* region,
                                Arena& arena) const {
  // JIT compilers map the same pages over and over. Keeping the version keeps workers' caches.
  const Node* existing = node_at(start);
  if (end <= start || (existing != nullptr && existing->region == region && existing->end >= end)) {
    return *this;
  }
  const Editor editor{arena};
  const Node* added = region != nullptr ? editor.make({start, end, region}) : nullptr;
  return AddressSpace(
      editor.join(editor.join(editor.below(root_, start), added), editor.from(root_, end)));
}

}  // namespace proflens
