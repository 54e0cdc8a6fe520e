#pragma once

#include <optional>
#include <span>

#include "base/diagnostics.h"
#include "base/weight.h"
#include "model/profile.h"
#include "model/sample_type.h"
#include "views/diff/difference.h"
#include "views/groups/group_rules.h"
#include "views/match/key_rules.h"

namespace proflens {

// What one sample weighs in an input that states neither counts of samples nor a period, in its
// sample type's unit, or 0 if its weights do not tell. Those are of its stacks, or else its
// functions. Says what it assumed.
double infer_period(const std::string& file, const SampleType& sample_type,
                    std::span<const Weight> weights, Diagnostics& diagnostics);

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
ProfiledRun reduce_run(FlatProfile listing, const RunReduction& how, Diagnostics& diagnostics);

}  // namespace proflens
