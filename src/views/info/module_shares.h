#pragma once

#include <vector>

#include "model/profile.h"

namespace proflens {

struct ModuleShare {
  ModuleId module;
  double percent;  // of the self weight
};

// The modules that any frame lies in, heaviest first.
std::vector<ModuleShare> module_shares(const Profile& profile);

}  // namespace proflens
