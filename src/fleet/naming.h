// How much of a profile has names, so that reading a file again never trades them for addresses.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fleet/batch.h"

namespace proflens {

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

}  // namespace proflens
