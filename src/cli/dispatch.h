#pragma once

#include <string>
#include <vector>

namespace proflens {

struct Command;

// Runs the command that `words` name, the program's own name first, and returns the exit code.
// A program that has `only` one command passes that, and `words` are just its arguments.
int run_program(std::vector<std::string> words, const Command* only = nullptr);

}  // namespace proflens
