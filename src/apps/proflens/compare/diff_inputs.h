#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "apps/proflens/compare/diff_flags.h"

namespace proflens {

struct DiffSide {
  std::vector<std::string> paths;
  std::vector<double> work;  // empty, one amount for all runs, or one for each path
  StoreSelection selection;
  std::set<std::string> left_out;  // services or benchmarks that the other side lacks
};

struct LoadedSide {
  std::vector<ProfiledRun> runs;
  std::vector<Profile> profiles;  // that the runs were made from, if they are to be drawn
};

// Before, then after.
std::array<LoadedSide, 2> load_diff_sides(const std::array<DiffSide, 2>& sides,
                                          const DiffRequest& request, bool to_draw,
                                          Diagnostics& diagnostics);

// Its steps, for runs that come one by one.
ReadOptions diff_read_options(const RunReduction& how);
ProfiledRun reduce_input(AnyProfile data, const DiffRequest& request, Diagnostics& diagnostics);
void match_moved_code(std::array<LoadedSide, 2>& sides, Diagnostics& diagnostics);

// Fills Difference::sites, by reading some runs again. A pipe cannot be.
void find_growth_sites(const std::array<DiffSide, 2>& sides, const DiffRequest& request,
                       Difference& difference);

}  // namespace proflens
