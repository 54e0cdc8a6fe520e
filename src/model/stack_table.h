#pragma once

#include <memory>
#include <span>

#include "base/arena.h"
#include "base/ids.h"

namespace proflens {

enum class LocationId : uint32_t {};
enum class StackId : uint32_t {};

// Leaf first. Empty when a sample has no address at all.
using Stack = std::span<const LocationId>;

// Keeps each distinct stack once.
class StackTable {
 public:
  StackTable();
  // Adopts stacks that are known to be distinct, and the memory that they lie in.
  StackTable(IdVector<StackId, Stack> stacks, Arena memory);
  StackTable(const StackTable& other);
  StackTable(StackTable&& other) noexcept;
  StackTable& operator=(StackTable other) noexcept;
  ~StackTable();

  StackId intern(Stack stack);
  Stack operator[](StackId id) const { return stacks_[id]; }
  size_t size() const { return stacks_.size(); }
  IdRange<StackId> ids() const { return stacks_.ids(); }

 private:
  struct Index;
  IdVector<StackId, Stack> stacks_;
  Arena memory_;
  std::unique_ptr<Index> index_;  // built by the first intern()
};

}  // namespace proflens
