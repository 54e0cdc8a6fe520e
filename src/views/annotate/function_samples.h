#pragma once

#include <span>
#include <vector>

#include "model/profile.h"

namespace proflens {

// The profile's chosen sample type, and beside it the number of samples where the profile counts
// them.
struct SampleTotals {
  Weight weight = 0;
  Weight samples = 0;

  void add(const SampleTotals& other) {
    add_weight(weight, other.weight);
    add_weight(samples, other.samples);
  }
  bool empty() const { return weight == 0 && samples == 0; }
};

struct SampledLocation {
  LocationId location{};
  SampleTotals counts;
};

// The samples taken in one function's own code, which includes what was inlined into it.
struct FunctionSamples {
  FunctionId function{};
  SampleTotals counts;
  std::vector<SampledLocation> locations;
};

// Heaviest first; of one event, or with no_id of all.
std::vector<FunctionSamples> samples_by_function(const Profile& profile,
                                                 EventId event = no_id<EventId>);

// The functions that have this name, demangled or not, in the order of `all`. Failing those, the
// ones that have it apart from scopes, template arguments and suffixes; then those that contain it.
std::vector<const FunctionSamples*> functions_named(const Profile& profile,
                                                    std::span<const FunctionSamples> all,
                                                    std::string_view name);

}  // namespace proflens
