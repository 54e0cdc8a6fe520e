#pragma once

#include <optional>
#include <span>

#include "base/arena.h"
#include "base/hash_index.h"

namespace proflens {

enum class LocationId : uint32_t {};
enum class StackId : uint32_t {};

// Leaf first. Empty when a sample has no address at all.
using Stack = std::span<const LocationId>;

// Keeps each distinct stack once.
class StackTable {
 public:
  static constexpr size_t batch_size = HashIndex<StackId>::batch_size;

  StackTable() = default;
  // Adopts stacks that are known to be distinct, and the memory that they lie in.
  StackTable(IdVector<StackId, Stack> stacks, Arena memory);
  StackTable(const StackTable& other);
  StackTable(StackTable&& other) noexcept = default;
  StackTable& operator=(const StackTable& other) { return *this = StackTable(other); }
  StackTable& operator=(StackTable&& other) noexcept = default;

  void reserve(size_t count);
  StackId intern(Stack stack);
  // The same for up to batch_size stacks, but faster.
  void intern_batch(std::span<const Stack> stacks, std::span<StackId> ids);
  // Frees what only interning needs, until the next time.
  void drop_index() { index_.reset(); }
  Stack operator[](StackId id) const { return stacks_[id]; }
  size_t size() const { return stacks_.size(); }
  IdRange<StackId> ids() const { return stacks_.ids(); }

 private:
  HashIndex<StackId>& index();
  StackId intern(Stack stack, uint32_t hash);

  IdVector<StackId, Stack> stacks_;
  Arena memory_;
  std::optional<HashIndex<StackId>> index_;
};

}  // namespace proflens
