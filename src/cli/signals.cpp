#include "cli/signals.h"

#include <unistd.h>

#include <csignal>
#include <tuple>

#include "cli/command.h"
#include "io/signal_cleanup.h"

namespace proflens {
namespace {

// The signal is delivered again once the handler returns.
void end_by_signal(int number) {
  const CleanupLock lock;
  remove_registered_paths(lock);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void end_by_bus_error(int number, siginfo_t* cause, void* /*context*/) {
  using namespace std::string_view_literals;
  {
    const CleanupLock lock;
    if (const std::string* file = file_mapped_at(cause->si_addr, lock)) {
      remove_registered_paths(lock);
      for (const std::string_view part :
           {"proflens: "sv, std::string_view(*file), ": the file shrank as it was read\n"sv}) {
        std::ignore = write(STDERR_FILENO, part.data(), part.size());
      }
      _exit(exit_bad_input);
    }
  }
  end_by_signal(number);
}

// Only while there is something to remove, since the terminal library restores the screen only on
// signals that it finds unhandled. One that it or the pager has taken, or that is ignored, stays
// so.
void handle_ending_signals(bool has_paths) {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU}) {
    struct sigaction current{};
    sigaction(number, nullptr, &current);
    if (current.sa_handler == (has_paths ? SIG_DFL : end_by_signal)) {
      std::signal(number, has_paths ? end_by_signal : SIG_DFL);
    }
  }
}

}  // namespace

void handle_signals() {
  // A limit on file size is then an error like a full disk. Children would inherit SIG_IGN.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, exit codes would be thrown away
  struct sigaction action{};
  action.sa_sigaction = end_by_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
  observe_registered_paths(handle_ending_signals);
}

}  // namespace proflens
