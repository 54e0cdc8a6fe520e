// Which functions `annotate` shows. The input is read no deeper than it takes to find them.
#pragma once

#include <string>
#include <vector>

#include "load/loader.h"
#include "views/annotate/function_samples.h"

namespace proflens {

struct ChosenFunctions {
  WithBinaries<Profile> loaded;
  std::vector<FunctionSamples> functions;
};

// Both give the hottest first, and throw if there is none.
ChosenFunctions hottest_functions(Loader& loader, const InputSource& source);
ChosenFunctions functions_named(Loader& loader, const InputSource& source, const std::string& name);

}  // namespace proflens
