#pragma once

#include <string>
#include <vector>

#include "binary/binary.h"
#include "binary/histogram.h"

namespace proflens {

struct CountedFunction {
  std::string name;  // demangled
  uint64_t address = 0;
  Weight count = 0;
  std::string place;  // "path:line" of its first address, when asked for and known
};

// The functions that have a count, from most to least, and by address among equals.
std::vector<CountedFunction> rank_functions(const Histogram& histogram);

void add_source_places(std::vector<CountedFunction>& functions, const Binary& binary);

}  // namespace proflens
