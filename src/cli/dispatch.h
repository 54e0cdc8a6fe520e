#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

class Output;
struct Command;

// On standard error, after the name of the program: that of a classic command, or ours.
void tell_user(const Command* command, std::string_view message);

// Takes the program's name and the command's from `words`, and leaves the command's arguments.
// Returns null if it has itself answered, as for --version.
using CommandChooser = std::function<const Command*(std::vector<std::string>& words, Output& out)>;

// Runs the chosen command, tells the user of any error, and returns the exit code.
int run_program(std::vector<std::string> words, const CommandChooser& choose_command);

}  // namespace proflens
