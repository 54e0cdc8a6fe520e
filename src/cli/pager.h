#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "io/output.h"

namespace proflens {

// Sends text that is taller than the terminal through the user's pager. Shorter text goes straight
// to the terminal, and no pager starts while a command is still reading its input.
class Pager {
 public:
  // Redirects `out`. Null if it is no terminal, or the user has turned paging off.
  static std::unique_ptr<Pager> attach(Output& out);
  Pager(std::vector<std::string> command, File text);

  // Closes `out`, and waits until the user has left the pager. Returns why the text could not be
  // shown, or nothing.
  std::string finish(Output& out);

 private:
  void relay(File text);

  std::vector<std::string> command_;
  std::string failure_;
  std::jthread thread_;
};

}  // namespace proflens
