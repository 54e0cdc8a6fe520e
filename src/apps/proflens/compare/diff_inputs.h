#pragma once

#include <array>
#include <string>
#include <vector>

#include "load/loader.h"
#include "views/diff/reduce.h"

namespace proflens {

struct DiffSide {
  std::vector<std::string> paths;
  std::vector<double> work;  // empty, one amount for all runs, or one for each path
  StoreSelection selection;
};

struct DiffInputs {
  DiffSide before;
  DiffSide after;
  RunReduction reduction;
  LoadOptions load;
};

struct LoadedSide {
  std::vector<ProfiledRun> runs;
  std::vector<Profile> profiles;  // that the runs were made from, if they are to be drawn
};

// Before, then after.
std::array<LoadedSide, 2> load_diff_sides(const DiffInputs& inputs, bool to_draw,
                                          Diagnostics& diagnostics);

}  // namespace proflens
