#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "model/flat_profile.h"

namespace proflens {

// How much of a run's self weight has a function's name, whatever the rows are.
struct RunNames {
  double unnamed = 0;  // a share of the total
  // The hashes of the others' names, ascending, with their shares.
  std::vector<std::pair<uint64_t, double>> named;
};

// One input of `diff`, with the key rules applied.
struct ProfiledRun {
  FlatProfile weights;
  // The same functions with counts of samples, where the input has those besides its weights.
  std::optional<FlatProfile> samples;
  // Otherwise, what one sample weighs, in the unit of `weights`; 0 if the input cannot tell.
  double period = 1;
  std::optional<double> work;  // iterations or the like, to divide weights by
  double seconds = 0;          // for which it was recorded; 0 if unknown
  // Runs are compared within a stratum, which is a store's service or benchmark. A side is the sum
  // of its strata's means.
  std::string stratum;
  bool is_benchmark = false;  // by its label in a store
  // The inclusive weight of all the functions of one name, where the stacks have told it.
  HashMap<StringId, Weight> same_named;
  RunNames names;
  uint64_t lost_samples = 0;
  double early_ends = 0;  // the share of its stacks that lack their outer callers
  bool is_typed = false;  // if it seems cut short, it may only lack its last line end

  // What one sample weighs on average, as weights are stored; 0 if that is unknown.
  double mean_period() const;
  // What its lost samples would have added to the total.
  double lost_weight() const { return static_cast<double>(lost_samples) * mean_period(); }
};

using RunList = std::vector<const ProfiledRun*>;

}  // namespace proflens
