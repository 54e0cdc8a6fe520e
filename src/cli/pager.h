#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "io/output.h"
#include "io/process.h"

namespace proflens {

// The columns of the terminal on standard output, else of $COLUMNS, else `otherwise`.
size_t terminal_width(size_t otherwise);

// Sends text that is taller than the terminal through the user's pager. Shorter text goes straight
// to the terminal, and no pager starts while a command is still reading its input.
class Pager {
 public:
  // Redirects `out`, unless it is no terminal or the user has turned paging off.
  void attach(Output& out, Diagnostics& diagnostics);
  bool is_attached() const { return !command_.empty(); }

  // Closes `out`, and waits until the user has left the pager. Returns why the text could not be
  // shown, or nothing.
  std::string finish(Output& out);

 private:
  File start();

  std::vector<std::string> command_;
  std::optional<Process> process_;
};

}  // namespace proflens
