// Makes a path profile small enough for a page, without changing any total.
#pragma once

#include <optional>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "views/groups/function_groups.h"

namespace proflens {

struct PrunedPaths {
  PathProfile paths;  // with the exact inclusive weights of functions in listed_inclusive
  std::optional<FunctionGroups> groups;               // [pruned] is in none: one past the last
  std::vector<std::vector<Weight>> group_inclusive;   // exact, for each series
  IdVector<FunctionKeyId, FunctionKeyId> key_of_old;  // no_id for a function that was joined
  double path_share = 0;                              // the largest that a cut path has, in percent
  std::optional<double> function_share;               // the same of joined functions, if any
};

// Paths and functions are ranked by their largest share of any series.
class PathPruner {
 public:
  // Both must outlive it. `groups` may be null.
  PathPruner(const PathProfile& paths, const FunctionGroups* groups);

  // Keeps the `count` heaviest paths. The samples of any other keep only their last function, below
  // a frame named [pruned], so self weights stay exact. Functions that are on no path that is kept,
  // nor among the `count` heaviest, are joined into one for each group.
  PrunedPaths prune(size_t count) const;

 private:
  const PathProfile& paths_;
  const FunctionGroups* groups_;
  IdVector<CallNodeId, float> path_shares_;
  IdVector<FunctionKeyId, float> function_shares_;
  std::vector<IdVector<FunctionKeyId, Weight>> function_inclusive_;
  std::vector<std::vector<Weight>> group_inclusive_;
};

}  // namespace proflens
