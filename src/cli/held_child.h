#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/process.h"

namespace proflens {

inline constexpr int exit_cannot_start = 127;

class CannotStart : public Error {
 public:
  explicit CannotStart(const Error& error) : Error(error) {}
};

// A child that waits before it runs its program, so that it can be watched from the first
// instruction. It shares our terminal and streams. Make it before any thread or signal handler.
class HeldChild {
 public:
  struct Setup {
    std::string program;
    std::vector<std::string> arguments;            // with the first
    std::map<std::string, std::string> variables;  // to set
    bool writes_to_errors = false;                 // since we need standard output
  };

  explicit HeldChild(Setup setup);
  HeldChild(const HeldChild&) = delete;
  HeldChild& operator=(const HeldChild&) = delete;
  // One that was not released ends, and any other is left alone.
  ~HeldChild();

  int pid() const { return pid_; }
  // Throws CannotStart.
  void release();
  // Its exit code, or 128 plus the signal that ended it; nothing while it runs.
  std::optional<int> exit_status();

 private:
  [[noreturn]] void become_program(Setup& setup);

  std::string program_;
  Pipe release_ = make_pipe("the child");
  Pipe failure_ = make_pipe("the child");
  int pid_ = -1;
  bool is_released_ = false;
  std::optional<int> status_;
};

}  // namespace proflens
