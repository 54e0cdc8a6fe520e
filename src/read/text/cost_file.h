#pragma once

#include <string>
#include <vector>

namespace proflens {

// The cost of each benchmark, from lines of `NAME COST`. A name is a benchmark's path, its file's
// name, or that without its extensions. Other lines are ignored.
std::vector<double> read_costs(const std::string& path, const std::vector<std::string>& benchmarks);

}  // namespace proflens
