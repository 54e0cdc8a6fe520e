#pragma once

#include <csignal>
#include <map>
#include <optional>

#include "io/process.h"

namespace proflens {

// While it lives, the signals that ask the program to end, and that of a child's end, only make a
// descriptor readable. There can be one at a time.
class CaughtSignals {
 public:
  CaughtSignals();
  CaughtSignals(const CaughtSignals&) = delete;
  CaughtSignals& operator=(const CaughtSignals&) = delete;
  ~CaughtSignals();

  int descriptor() const { return pipe_.read_end.descriptor(); }
  // Waits for one, and returns whether it asks the program to end. A child gets it too, unless the
  // terminal has seen to that.
  bool take(std::optional<int> child);

 private:
  Pipe pipe_ = make_pipe("signals");
  std::map<int, struct sigaction> before_;
  sigset_t blocked_before_{};
};

}  // namespace proflens
