// A command is a file `NAME_command.cpp` under apps/proflens/ that defines
// `extern const Command NAME_command`. The build puts it in the table of commands.
#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "cli/command_line.h"
#include "io/output.h"

namespace proflens {

inline constexpr int exit_success = 0;
inline constexpr int exit_bad_input = 1;
inline constexpr int exit_bad_usage = 2;
inline constexpr int exit_failed_gate = 3;
inline constexpr int exit_cannot_tell = 4;

struct Console {
  Output out;
  Diagnostics diagnostics;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;  // lines for a shell: commands, each below a comment
  // Declares its flags, calls line.parse(), does the work and returns the exit code.
  int (*run)(CommandLine& line, Console& console);
  // Stands in for an older tool, so a link of that name to the program runs it too.
  bool classic = false;
  int usage_exit_code = exit_bad_usage;
  bool owns_terminal = false;  // or leaves it to a child, so its output is not paged
};

}  // namespace proflens
