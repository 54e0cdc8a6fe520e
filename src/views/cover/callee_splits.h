#pragma once

#include <span>
#include <vector>

#include "views/match/compared_summary.h"

namespace proflens {

// Known by the hashes of its key, so that those of different inputs compare.
struct CalleeShare {
  uint64_t name;
  uint64_t file;    // 0 for none
  double fraction;  // of the caller's inclusive weight
};

// How each function's inclusive weight divides among its callees. Recursion is left out.
class CalleeSplits {
 public:
  // `calls` is the flat profile of `functions` itself, or a table of pairs in the same unit.
  CalleeSplits(const KeyedFlatProfile& functions, const FlatProfile& calls);

  // In order of name and file.
  std::span<const CalleeShare> of(const KeyedFlatProfile& functions, EntryId id) const;
  bool empty() const { return callees_.empty(); }

 private:
  EntryId owner_of(const KeyedFlatProfile& functions, const FlatProfile& calls,
                   EntryId caller) const;

  // Callers without files share the callees of all their same-named functions, kept with the first
  // of them.
  bool by_name_;
  std::vector<CalleeShare> callees_;
  std::vector<size_t> starts_;
};

// 1, plus the absolute differences of the fractions of each callee.
double split_distance(std::span<const CalleeShare> a, std::span<const CalleeShare> b);

}  // namespace proflens
