// Every distinct call path of a profile, from the root down, as columns in preorder. A subtree is
// then a range of ids, so one prefix sum gives the self and inclusive weight of every path, and the
// interactive views can answer a key or a click without going back to the stacks.
#pragma once

#include <memory>
#include <span>

#include "model/profile.h"

namespace proflens {

// A function as the visual views know it: see Routine.
enum class RoutineId : uint32_t {};
enum class PathId : uint32_t {};

inline constexpr PathId root_path{0};
inline constexpr RoutineId root_routine{0};

struct PathTree {
  IdVector<PathId, RoutineId> routine;
  IdVector<PathId, PathId> parent;
  IdVector<PathId, PathId> end;  // one past its last descendant

  size_t size() const { return routine.size(); }
};

// Its ids are provisional until finish().
class PathTreeBuilder {
 public:
  PathTreeBuilder();
  ~PathTreeBuilder();

  PathId child(PathId parent, RoutineId routine);
  // Returns where each stack ends. Stacks that no row has are left out.
  IdVector<StackId, PathId> add_stacks(const Profile& profile,
                                       const IdVector<FunctionId, RoutineId>& routines,
                                       unsigned jobs);
  // Fills `tree` and returns the final id of each provisional one.
  IdVector<PathId, PathId> finish(PathTree& tree) const;

 private:
  class Trie;
  std::unique_ptr<Trie> trie_;
};

}  // namespace proflens
