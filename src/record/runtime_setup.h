#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/diagnostics.h"

namespace proflens {

using Environment = std::map<std::string, std::string>;

// The variables to set so that node, a JVM, CPython and .NET name the code that they generate. Any
// program may start any of them, so all are asked. What the user has set is kept, and wins.
Environment runtime_variables(const Environment& environment, const std::string& program,
                              Diagnostics& diagnostics);

// The file that would run for a command's first word.
std::optional<std::string> find_program_on_path(const std::string& name);

}  // namespace proflens
