#pragma once

#include "load/loader.h"
#include "views/cover/cover_advice.h"
#include "views/match/key_rules.h"

namespace proflens {

struct CoverInputs {
  std::string fleet;
  std::string pairs;
  // A table of pairs among them belongs to the benchmark before it.
  std::vector<std::string> benchmarks;
  std::string by;  // a label of the fleet; by default a store's services
  KeyRules keys;
  LoadOptions load;
};

FleetMatcher load_cover_fleet(const CoverInputs& inputs, MatchOptions options, FleetDetail& detail,
                              Diagnostics& diagnostics);
// Keeps no benchmark's profile for longer than it takes to match it. A store has a benchmark for
// each value of its label `benchmark`, or else for each profile.
std::vector<MatchedBenchmark> load_cover_benchmarks(const CoverInputs& inputs,
                                                    const FleetMatcher& matcher,
                                                    Diagnostics& diagnostics);

}  // namespace proflens
