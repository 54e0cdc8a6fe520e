#pragma once

#include <optional>

#include "analyze/diff/difference.h"
#include "analyze/group_rules.h"
#include "analyze/match/key_rules.h"
#include "base/diagnostics.h"
#include "model/profile.h"

namespace proflens {

// How `diff` reduces each of its inputs.
struct RunReduction {
  DiffKey by = DiffKey::function;
  KeyRules keys;
  std::optional<GroupRules> groups;
  std::optional<double> period;  // for inputs that have no counts of samples
  unsigned jobs = 1;
};

// Both throw if the input lacks what a row is to be.
ProfiledRun reduce_run(Profile profile, const RunReduction& how, Diagnostics& diagnostics);
ProfiledRun reduce_run(Summary listing, const RunReduction& how, Diagnostics& diagnostics);

}  // namespace proflens
