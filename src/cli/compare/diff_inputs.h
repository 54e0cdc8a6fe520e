#pragma once

#include "analyze/diff/difference.h"
#include "analyze/group_rules.h"
#include "cli/compare/match_flags.h"

namespace proflens {

// How `diff` reduces each of its inputs.
struct RunLoading {
  DiffKey by = DiffKey::function;
  std::optional<GroupRules> groups;
  KeyRules keys;
  bool inlines = false;
  std::optional<double> period;  // for inputs that have no counts of samples
};

// `work` is empty, has one amount for all runs, or one for each.
// With `drawable`, each input is also kept there, for a flame graph.
std::vector<ProfiledRun> load_runs(Loader& loader, const std::vector<std::string>& paths,
                                   const std::vector<double>& work, const RunLoading& how,
                                   Diagnostics& diagnostics,
                                   std::vector<Profile>* drawable = nullptr);

}  // namespace proflens
