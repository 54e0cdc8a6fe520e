#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/hash.h"
#include "model/profile.h"

namespace proflens {

enum class StackNodeId : uint32_t {};
inline constexpr StackNodeId above_roots = no_id<StackNodeId>;

// For formats that give a stack as a frame below its caller's stack. Only the stacks that are asked
// for are written out.
class StackTree {
 public:
  struct Node {
    StackNodeId caller = above_roots;
    LocationId location{};
    LocationId when_calling = no_id<LocationId>;  // if it is another one
  };

  StackTree(Profile& profile, std::string file) : profile_(profile), file_(std::move(file)) {}

  StackNodeId add(const Node& node);
  // Adds it only the first time.
  StackNodeId callee(StackNodeId caller, LocationId location);
  const Node& operator[](StackNodeId id) const { return nodes_[id]; }
  // A small file can describe a deep tree whose stacks would fill the memory. To refuse it at once,
  // announce every node whose stack is needed before asking for the first.
  void announce_sampled(StackNodeId id);
  StackId stack_of(StackNodeId id);

 private:
  struct Entry : Node {
    StackId stack = no_id<StackId>;
    uint32_t depth = 0;
    bool is_sampled = false;
  };

  Profile& profile_;
  std::string file_;
  IdVector<StackNodeId, Entry> nodes_;
  HashMap<std::array<uint64_t, 2>, StackNodeId> callees_;
  std::vector<LocationId> chain_;
  uint64_t stack_bytes_ = 0;
};

}  // namespace proflens
