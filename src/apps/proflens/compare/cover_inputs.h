#pragma once

#include "load/loader.h"
#include "views/cover/fleet_matcher.h"
#include "views/match/key_rules.h"

namespace proflens {

struct CoverInputs {
  std::string fleet;
  std::string pairs;
  // A table of pairs among them belongs to the benchmark before it.
  std::vector<std::string> benchmarks;
  KeyRules keys;
  LoadOptions load;
};

FleetMatcher load_cover_fleet(const CoverInputs& inputs, MatchOptions options,
                              Diagnostics& diagnostics);
// Keeps no benchmark's profile for longer than it takes to match it.
std::vector<MatchedBenchmark> load_cover_benchmarks(const CoverInputs& inputs,
                                                    const FleetMatcher& matcher,
                                                    Diagnostics& diagnostics);

}  // namespace proflens
