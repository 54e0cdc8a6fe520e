#pragma once

#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "base/hash.h"
#include "model/flat_profile.h"
#include "query/summarize.h"
#include "views/match/key_rules.h"

namespace proflens {

// A profile's frames by their keys. Clones, and same-named functions in different modules, are one
// entry before any stack is weighed, so a stack that holds several of them counts once.
class KeyedFrames {
 public:
  // The profile must outlive this.
  KeyedFrames(const Profile& profile, const KeyRules& rules, Granularity granularity);

  // Of the profile's chosen sample type. Claims no inclusive weights for an input that has no
  // stacks.
  FlatProfile summarize(bool with_calls, unsigned jobs) const;
  // For each name that several files define, the weight of the stacks that hold any of them.
  HashMap<StringId, Weight> weigh_same_named(unsigned jobs) const;

 private:
  FrameView frames_;
  FlatProfile unweighed_;
  EntryOfFrame entry_of_frame_;
};

// The sample type that counts samples in whole numbers, if the profile has one.
std::optional<SampleTypeId> whole_sample_counts(const Profile& profile);

enum class WeightKind : uint8_t { self, inclusive };

constexpr std::string_view name_of(WeightKind kind) {
  return kind == WeightKind::self ? "self" : "inclusive";
}

inline bool has_weight(const FlatProfile& flat_profile, WeightKind kind) {
  return kind == WeightKind::self ? flat_profile.has_self : flat_profile.has_inclusive;
}

// A flat profile with one entry for each name and file, whatever the module, and an index of them.
class KeyedFlatProfile {
 public:
  // The key rules have been applied. Refuses negative weights.
  explicit KeyedFlatProfile(FlatProfile flat_profile);

  const FlatProfile& flat_profile() const { return flat_profile_; }
  const FunctionIndex& index() const { return index_; }
  bool has_files() const { return has_files_; }
  // Whether some inclusive weight is only the least that it can be: see add_listed_entry().
  bool has_least_weights() const { return has_least_weights_; }
  std::string_view name(EntryId id) const {
    return flat_profile_.strings[flat_profile_.entries[id].name];
  }
  std::string_view file(EntryId id) const {
    return flat_profile_.strings[flat_profile_.entries[id].file];
  }
  // False for a function that a listing names only as a caller or callee.
  bool is_weighed(EntryId id) const {
    return flat_profile_.entries[id].self > 0 || flat_profile_.entries[id].inclusive > 0;
  }

  // Both use the other kind when the input lacks the one asked for.
  Weight weight(EntryId id, WeightKind kind) const {
    return is_self(kind) ? flat_profile_.entries[id].self : flat_profile_.entries[id].inclusive;
  }
  double share(EntryId id, WeightKind kind) const;

  // The function with this key; or if either has no file, those with this name.
  void find_matches(std::string_view name, std::string_view file,
                    std::vector<EntryId>& matches) const;

 private:
  bool is_self(WeightKind kind) const {
    return kind == WeightKind::self ? flat_profile_.has_self : !flat_profile_.has_inclusive;
  }

  FlatProfile flat_profile_;
  FunctionIndex index_;
  bool has_files_ = false;
  bool has_least_weights_ = false;
};

// Says so if a listing's self weights fall short of its total, and what follows from that.
void note_short_listing(const FlatProfile& listing, std::string_view consequence,
                        Diagnostics& diagnostics);

}  // namespace proflens
