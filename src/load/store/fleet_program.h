#pragma once

#include <optional>
#include <string>

namespace proflens {

// The path of proflens-fleet, which has DuckDB in it: beside this program, if it was built.
std::optional<std::string> find_fleet_program();
// The same, or an Error that says how to get it.
std::string fleet_program();

}  // namespace proflens
