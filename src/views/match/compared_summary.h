#pragma once

#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "base/hash.h"
#include "model/flat_profile.h"
#include "query/summarize.h"
#include "views/match/key_rules.h"

namespace proflens {

// A profile's frames by their keys. Clones, and namesakes in different modules, are one entry
// before any stack is weighed, so a stack that holds several of them counts once.
class KeyedFrames {
 public:
  // The profile must outlive this.
  KeyedFrames(const Profile& profile, const KeyRules& rules, Granularity granularity);

  // Of the profile's chosen measure. Claims no inclusive weights for an input that has no stacks.
  Summary summarize(bool with_calls, unsigned jobs) const;
  // For each name that several files define, the weight of the stacks that hold any of them.
  HashMap<StringId, Weight> weigh_namesakes(unsigned jobs) const;

 private:
  const Profile& profile_;
  Summary unweighed_;
  std::vector<EntryId> entry_of_frame_;
};

// The measure that counts samples in whole numbers, if the profile has one.
std::optional<MeasureId> whole_sample_measure(const Profile& profile);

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

// Says so if a listing's self weights fall short of its total, and what follows from that.
void note_short_listing(const Summary& listing, std::string_view consequence,
                        Diagnostics& diagnostics);

}  // namespace proflens
