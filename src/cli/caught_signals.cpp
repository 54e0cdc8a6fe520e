#include "cli/caught_signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <tuple>

namespace proflens {
namespace {

std::atomic<int> signal_pipe = -1;

void write_to_signal_pipe(int number, siginfo_t* cause, void* /*context*/) {
  const int saved = errno;
  const std::array<char, 2> message{static_cast<char>(number),
                                    cause->si_code == SI_KERNEL ? '1' : '0'};
  if (number != SIGPIPE) std::ignore = write(signal_pipe, message.data(), message.size());
  errno = saved;
}

// Keys signal one group, which `timeout` and others leave. A hangup signals the session's leader.
bool terminal_reaches(int child, int number) {
  return getpgid(child) == getpgrp() && (number != SIGHUP || getsid(0) != getpid());
}

}  // namespace

CaughtSignals::CaughtSignals() {
  signal_pipe = pipe_.write_end.descriptor();
  fcntl(signal_pipe, F_SETFL, O_NONBLOCK);
  struct sigaction action{};
  action.sa_sigaction = write_to_signal_pipe;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE}) {
    sigaction(number, nullptr, &before_[number]);
    const bool is_under_nohup = number == SIGHUP && before_[number].sa_handler == SIG_IGN;
    if (!is_under_nohup) sigaction(number, &action, nullptr);
    sigaddset(&caught, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &caught, &blocked_before_);  // our parent may have blocked them
}

CaughtSignals::~CaughtSignals() {
  pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
  for (const auto& [number, action] : before_) sigaction(number, &action, nullptr);
}

bool CaughtSignals::take(std::optional<int> child) {
  std::array<char, 2> message{};
  pipe_.read_end.read(message);
  const int number = static_cast<unsigned char>(message[0]);
  if (number == SIGCHLD) return false;
  // A script's background jobs ignore SIGINT, and so our child does.
  const bool is_ignored = before_[number].sa_handler == SIG_IGN;
  if (child && (message[1] == '0' || is_ignored || !terminal_reaches(*child, number)))
    kill(*child, is_ignored ? SIGTERM : number);
  return true;
}

}  // namespace proflens
