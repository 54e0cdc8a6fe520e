#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/calendar.h"
#include "fleet/profile_facts.h"
#include "load/store/selection.h"

namespace proflens {

// Values of one label are alternatives; all other conditions must hold together.
// A profile without a label has it empty.
class ProfileFilter {
 public:
  // Throws UsageError.
  explicit ProfileFilter(const StoreSelection& selection);

  bool may_match_day(const std::string& day) const;
  bool matches(const ProfileFacts& facts) const;
  // One of the conditions' labels that none of `present` has.
  std::optional<std::string> label_lacking_in(const std::vector<ProfileFacts>& present) const;
  // Why nothing in `present` matches, and what would.
  std::string explain_no_match(const std::vector<ProfileFacts>& present) const;

 private:
  struct Condition {
    std::vector<std::string> one_of;
    std::vector<std::string> none_of;
  };
  std::map<std::string, Condition> conditions_;
  Period period_;
};

}  // namespace proflens
