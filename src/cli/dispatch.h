#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace proflens {

struct Command;

// On standard error, after the name of the program: that of a classic command, or ours.
void tell_user(const Command* command, std::string_view message);

// Runs the command that `words` name, the program's own name first, and returns the exit code.
// A program that has `only` one command passes that, and `words` are just its arguments.
int run_program(std::vector<std::string> words, const Command* only = nullptr);

}  // namespace proflens
