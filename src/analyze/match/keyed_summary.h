#pragma once

#include "model/function_index.h"
#include "model/summary.h"

namespace proflens {

enum class WeightKind : uint8_t { self, inclusive };

constexpr std::string_view name_of(WeightKind kind) {
  return kind == WeightKind::self ? "self" : "inclusive";
}

inline bool has_weight(const Summary& summary, WeightKind kind) {
  return kind == WeightKind::self ? summary.has_self : summary.has_inclusive;
}

// A summary with one entry for each name and file, whatever the module, and an index of them.
class KeyedSummary {
 public:
  // The key rules have been applied. Refuses negative weights.
  explicit KeyedSummary(Summary summary);

  const Summary& summary() const { return summary_; }
  const FunctionIndex& index() const { return index_; }
  bool has_files() const { return has_files_; }
  // Whether some inclusive weight is only the least that it can be: see add_listed_entry().
  bool has_least_weights() const { return has_least_weights_; }
  std::string_view name(EntryId id) const { return summary_.strings[summary_.entries[id].name]; }
  std::string_view file(EntryId id) const { return summary_.strings[summary_.entries[id].file]; }
  // False for a function that a listing names only as a caller or callee.
  bool is_weighed(EntryId id) const {
    return summary_.entries[id].self > 0 || summary_.entries[id].inclusive > 0;
  }

  // Both use the other kind when the input lacks the one asked for.
  Weight weight(EntryId id, WeightKind kind) const {
    return is_self(kind) ? summary_.entries[id].self : summary_.entries[id].inclusive;
  }
  double share(EntryId id, WeightKind kind) const;

  // The function with this key; or if either has no file, those with this name.
  void find_matches(std::string_view name, std::string_view file,
                    std::vector<EntryId>& matches) const;

 private:
  bool is_self(WeightKind kind) const {
    return kind == WeightKind::self ? summary_.has_self : !summary_.has_inclusive;
  }

  Summary summary_;
  FunctionIndex index_;
  bool has_files_ = false;
  bool has_least_weights_ = false;
};

}  // namespace proflens
