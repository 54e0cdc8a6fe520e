#include "io/signal_cleanup.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <list>
#include <thread>
#include <tuple>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

struct WatchedMapping {
  std::string_view bytes;
  std::string message;
};

struct Cleanups {
  std::atomic_flag in_use;
  std::list<std::string> paths;
  std::list<WatchedMapping> mappings;
};

// Never destroyed, since a signal may come during exit.
Cleanups& duties() {
  static auto* const only = new Cleanups;
  return *only;
}

// Handlers take this lock too. So its holder blocks signals, and must not allocate or free, which
// could wait for a thread that is in a handler. Hence lists, whose nodes are spliced.
class CleanupLock {
 public:
  CleanupLock() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &blocked_before_);
    while (in_use_.test_and_set()) std::this_thread::yield();
  }
  CleanupLock(const CleanupLock&) = delete;
  CleanupLock& operator=(const CleanupLock&) = delete;
  ~CleanupLock() {
    in_use_.clear();
    pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
  }

 private:
  std::atomic_flag& in_use_ = duties().in_use;
  sigset_t blocked_before_{};
};

// Only system calls, as a signal handler must.
void remove_folder_of_files(const char* path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(path);
}

void remove_registered_paths() {
  for (const std::string& path : duties().paths) {
    if (unlink(path.c_str()) != 0) remove_folder_of_files(path.c_str());
  }
}

// The signal is delivered again once the handler returns.
void end_by_signal(int number) {
  const CleanupLock lock;
  remove_registered_paths();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void end_by_bus_error(int number, siginfo_t* cause, void* /*context*/) {
  {
    const CleanupLock lock;
    const auto* address = static_cast<const char*>(cause->si_addr);
    for (const auto& [bytes, message] : duties().mappings) {
      if (address < bytes.begin() || address >= bytes.end()) continue;
      remove_registered_paths();
      std::ignore = write(STDERR_FILENO, message.data(), message.size());
      _exit(1);
    }
  }
  end_by_signal(number);
}

// Leaves alone a signal that is ignored, or that the pager or the terminal library has taken.
void replace_handlers(sighandler_t from, sighandler_t to) {
  for (const int number : ending_signals) {
    struct sigaction current{};
    sigaction(number, nullptr, &current);
    if (current.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

void remove_on_signal(const std::string& path) {
  std::list<std::string> added{path};
  const CleanupLock lock;
  if (duties().paths.empty()) replace_handlers(SIG_DFL, end_by_signal);
  duties().paths.splice(duties().paths.begin(), added);
}

void cancel_removal(const std::string& path) {
  std::list<std::string> removed;
  const CleanupLock lock;
  auto& paths = duties().paths;
  const auto found = std::ranges::find(paths, path);
  if (found != paths.end()) removed.splice(removed.end(), paths, found);
  if (paths.empty()) replace_handlers(end_by_signal, SIG_DFL);
}

void watch_for_shrinking(std::string_view mapping, const std::string& file) {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action{};
    action.sa_sigaction = end_by_bus_error;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGBUS, &action, nullptr);
  }();
  std::list<WatchedMapping> added{
      {mapping, "proflens: " + printable(file) + ": the file shrank as it was read\n"}};
  const CleanupLock lock;
  duties().mappings.splice(duties().mappings.begin(), added);
}

void stop_watching(std::string_view mapping) {
  std::list<WatchedMapping> removed;
  const CleanupLock lock;
  auto& mappings = duties().mappings;
  const auto found = std::ranges::find(mappings, mapping.data(),
                                       [](const auto& watched) { return watched.bytes.data(); });
  if (found != mappings.end()) removed.splice(removed.end(), mappings, found);
}

}  // namespace proflens
