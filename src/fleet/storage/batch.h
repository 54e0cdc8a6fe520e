#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fleet/storage/batch.h"
#include "fleet/storage/profile_facts.h"
#include "fleet/storage/store.h"
#include "model/profile.h"

namespace proflens {

// A batch in memory: many profiles whose samples refer to one set of tables.

// What one sample type of one event counts.
struct SeriesKind {
  std::string event;
  bool is_default_event = false;
  SampleTypeId position{};  // 0 begins the next event
  SampleType sample_type;
  bool is_default_sample_type = false;

  bool operator==(const SeriesKind&) const = default;
};

struct Series {
  SeriesKind kind;
  Weight total = 0;  // with weight that has no sample: filtered out, or cut from a listing
  size_t first_sample = 0;
  size_t end_sample = 0;
};

struct StoredProfile {
  ProfileFacts facts;
  ProfileMetadata metadata;
  std::vector<Series> series;
};

struct Batch {
  Profile tables;  // its rows, events and sample types mean nothing
  std::vector<StoredProfile> profiles;
  StoredSampleTable samples;  // without its column `series`
};

// However many threads there are.
inline constexpr unsigned max_batches_in_memory = 3;

// A batch of one profile.
Batch batch_of(Profile profile, ProfileFacts facts);

// Throws if a view could not hold the profile's weights, each times its scale.
void check_scale(const StoredProfile& profile);

// Leaves out whatever no sample refers to.
void write_batch(Store& store, const std::string& day, Batch batch);
// Checks every id, so that a damaged file is an Error.
Batch read_batch(Store& store, const BatchName& name, Detail detail);

// How much of a profile has names, so that reading a file again never trades them for addresses.
// Weight, counted once for each place in a stack.
struct Naming {
  double named = 0;
  double unnamed = 0;
};
using ModuleNamings = std::map<std::string, Naming>;

ModuleNamings namings_of(const Batch& batch, const StoredProfile& profile);

// Those in which weight went from named to unnamed. A wider or narrower filter moves both one way.
std::vector<std::string> modules_that_lost_names(const ModuleNamings& before,
                                                 const ModuleNamings& after);

// A batch of that one profile, with only the stacks and names that it uses. The time that this
// takes follows the size of the profile, and not that of the batch.
Batch extract_profile(const Batch& batch, int32_t number);

}  // namespace proflens
