#pragma once

#include <string>
#include <vector>

namespace proflens {

// Runs the command that `words` name, the program's own name first, and returns the exit code.
int run_program(std::vector<std::string> words);

}  // namespace proflens
