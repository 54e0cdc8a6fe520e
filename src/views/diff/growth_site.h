// Through which callers, and at which source lines, the functions that grew most did so.
//
// The runs were reduced to sums, so this takes a second look at some of them. It notes only how a
// function's weight is divided on each side; the weights themselves are the difference's.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "model/profile.h"
#include "views/diff/difference.h"
#include "views/match/key_rules.h"

namespace proflens {

class GrowthFinder {
 public:
  GrowthFinder(const Difference& difference, KeyRules keys);

  // Whether any function grew.
  bool is_needed() const { return !functions_.empty(); }
  // Side 0 is before. Threads may call it at once.
  void add(size_t side, Profile profile);
  std::map<size_t, GrowthSite> sites() const;

  // How a function's weight on one side is divided.
  struct Division {
    Weight total = 0;
    std::map<std::vector<std::string>, Weight> callers;
    std::map<std::string, std::map<int64_t, Weight>> lines;  // by the file's name
  };

 private:
  const Difference& difference_;
  KeyRules keys_;
  std::map<size_t, std::array<Division, 2>> functions_;  // by row
  std::mutex adding_;
};

}  // namespace proflens
