#pragma once

#include <optional>
#include <vector>

#include "analyze/match/key_rules.h"
#include "base/hash.h"
#include "model/summarize.h"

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

// Adds an entry of a listing to another with the same key. Returns false if one may have called
// the other: the inclusive weight of the sum is then only the least that it can be.
bool add_listed_entry(SummaryEntry& sum, const SummaryEntry& other, Weight total);

// The measure that counts samples in whole numbers, if the profile has one.
std::optional<MeasureId> whole_sample_measure(const Profile& profile);

}  // namespace proflens
