#pragma once

#include <span>
#include <vector>

#include "model/profile.h"
#include "symbolize/binary_store.h"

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
  // If set, only the samples in the copies of this function that were inlined into `function`.
  FunctionId inlined = no_id<FunctionId>;
  // For a function that has no samples of its own: its calls, each with the samples under it.
  bool is_of_calls = false;
};

// Heaviest first; of one event, or with no_id of all.
std::vector<FunctionSamples> samples_by_function(const Profile& profile,
                                                 EventId event = no_id<EventId>);

enum class NameMatch : uint8_t {
  none,
  part,
  bare,   // but for scopes, template arguments and suffixes
  exact,  // demangled or not, or with its parameters
};

struct NamedSamples {
  NameMatch match = NameMatch::none;
  std::vector<FunctionSamples> functions;  // heaviest first
};

// Of the functions that fit a name best. That may be any name that `top` prints, if the profile has
// inlined frames and stacks.
NamedSamples samples_named(const Profile& profile, std::string_view name);

// For a profile without inlined frames: adds the samples in those copies of `functions` that were
// inlined elsewhere in their binaries. Only those binaries' debug data is read.
void add_inlined_copies(const Profile& profile, BinaryStore& binaries, unsigned jobs,
                        std::vector<FunctionSamples>& functions);

}  // namespace proflens
