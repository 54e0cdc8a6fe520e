#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/storage/calendar.h"
#include "fleet/storage/profile_facts.h"
#include "load/store/store.h"

namespace proflens {

struct CatalogEntry;

// Values of one label are alternatives; all other conditions must hold together.
// A profile without a label has it empty.
class ProfileFilter {
 public:
  // Throws UsageError.
  explicit ProfileFilter(const StoreSelection& selection);

  // Whether a value has a comma, and so may be a list of alternatives.
  bool has_lists() const;
  // Makes it one, unless some profile has the value as it stands.
  void split_lists(const std::vector<CatalogEntry>& all);

  bool may_match_day(const std::string& day) const;
  bool matches(const ProfileFacts& facts) const;
  // What to tell of a key or value of the conditions that none of `present` has. It is likely a
  // typo, which after != would match every profile.
  std::optional<std::string> unknown_label(const std::vector<CatalogEntry>& present) const;
  // Why nothing in `present` matches, and what would.
  std::string explain_no_match(const std::vector<CatalogEntry>& present) const;

 private:
  struct Condition {
    std::vector<std::string> one_of;
    std::vector<std::string> none_of;
  };
  std::map<std::string, Condition> conditions_;
  Period period_;
};

// Names the keys that there are, and the nearest.
std::string unknown_key_message(const std::vector<CatalogEntry>& present, const std::string& key);

}  // namespace proflens
