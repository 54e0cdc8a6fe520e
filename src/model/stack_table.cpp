#include "model/stack_table.h"

#include "base/hash.h"

namespace proflens {
namespace {

std::string_view bytes_of(Stack stack) {
  return {reinterpret_cast<const char*>(stack.data()), stack.size_bytes()};
}

// The hash is kept so that growing the table does not read every stack again.
struct HashedStack {
  explicit HashedStack(Stack stack) : bytes(bytes_of(stack)), hash(Hash{}(bytes)) {}
  bool operator==(const HashedStack& other) const {
    return hash == other.hash && bytes == other.bytes;
  }
  friend size_t hash_value(const HashedStack& stack) { return stack.hash; }

  std::string_view bytes;
  size_t hash;
};

}  // namespace

struct StackTable::Index {
  boost::unordered_flat_map<HashedStack, StackId> ids;
};

StackTable::StackTable() = default;

StackTable::StackTable(IdVector<StackId, Stack> stacks, Arena memory)
    : stacks_(std::move(stacks)), memory_(std::move(memory)) {}

StackTable::StackTable(const StackTable& other) {
  for (const Stack stack : other.stacks_) stacks_.add(memory_.copy(stack));
}

StackTable::StackTable(StackTable&& other) noexcept = default;

StackTable& StackTable::operator=(StackTable other) noexcept {
  std::swap(stacks_, other.stacks_);
  std::swap(memory_, other.memory_);
  std::swap(index_, other.index_);
  return *this;
}

StackTable::~StackTable() = default;

StackId StackTable::intern(Stack stack) {
  if (!index_) {
    index_ = std::make_unique<Index>();
    for (const StackId id : ids()) index_->ids.emplace(HashedStack(stacks_[id]), id);
  }
  HashedStack key(stack);
  if (const auto known = index_->ids.find(key); known != index_->ids.end()) return known->second;
  const StackId id = stacks_.add(memory_.copy(stack));
  key.bytes = bytes_of(stacks_[id]);
  index_->ids.emplace(key, id);
  return id;
}

}  // namespace proflens
