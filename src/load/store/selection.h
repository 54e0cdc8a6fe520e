#pragma once

#include <string>
#include <vector>

namespace proflens {

// Which profiles of a fleet store to read, as typed. fleet/profile_filter.h gives the meaning.
struct StoreSelection {
  std::vector<std::string> where;
  std::string since;
  std::string until;

  bool empty() const { return where.empty() && since.empty() && until.empty(); }
};

}  // namespace proflens
