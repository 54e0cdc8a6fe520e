#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "base/output.h"

namespace proflens {

// Sends text that is taller than the terminal through the user's pager. Shorter text goes straight
// to the terminal, and no pager starts while a command is still reading its input.
class Pager {
 public:
  // Redirects `out`. Null if it is no terminal, or the user has turned paging off.
  static std::unique_ptr<Pager> attach(Output& out);
  Pager(std::vector<std::string> command, File text);

  // Closes `out`, and waits until the user has left the pager.
  void finish(Output& out);
  // The user left before the end, so a failed write is no error.
  bool was_left() const { return was_left_; }

 private:
  void relay(File text);

  std::vector<std::string> command_;
  std::atomic<bool> was_left_ = false;
  std::jthread thread_;
};

}  // namespace proflens
