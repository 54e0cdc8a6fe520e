#include "model/stack_table.h"

#include <array>

#include "base/hash.h"

namespace proflens {
namespace {

uint32_t hash_of_stack(Stack stack) {
  return static_cast<uint32_t>(hash_bytes(stack.data(), stack.size_bytes()));
}

}  // namespace

StackTable::StackTable(IdVector<StackId, Stack> stacks, Arena memory)
    : stacks_(std::move(stacks)), memory_(std::move(memory)) {}

StackTable::StackTable(const StackTable& other) {
  for (const Stack stack : other.stacks_) stacks_.add(memory_.copy(stack));
}

HashIndex<StackId>& StackTable::index() {
  if (index_) return *index_;
  index_.emplace().reserve(size());
  for (const StackId id : ids()) {
    index_->find_or_add(
        hash_of_stack(stacks_[id]), [](StackId) { return false; }, [id] { return id; });
  }
  return *index_;
}

void StackTable::reserve(size_t count) {
  stacks_.reserve(count);
  index().reserve(count);
}

StackId StackTable::intern(Stack stack, uint32_t hash) {
  const auto is_equal = [&](StackId id) {
    const Stack known = stacks_[id];
    return known.size() == stack.size() &&
           (stack.empty() || std::memcmp(known.data(), stack.data(), stack.size_bytes()) == 0);
  };
  return index().find_or_add(hash, is_equal, [&] { return stacks_.add(memory_.copy(stack)); });
}

StackId StackTable::intern(Stack stack) { return intern(stack, hash_of_stack(stack)); }

void StackTable::intern_batch(std::span<const Stack> stacks, std::span<StackId> ids) {
  std::array<uint32_t, batch_size> hashes;
  std::ranges::transform(stacks, hashes.begin(), hash_of_stack);
  index().prefetch({hashes.data(), stacks.size()}, stacks_,
                   [](Stack stack) { return std::as_bytes(stack); });
  for (size_t at = 0; at < stacks.size(); ++at) ids[at] = intern(stacks[at], hashes[at]);
}

}  // namespace proflens
