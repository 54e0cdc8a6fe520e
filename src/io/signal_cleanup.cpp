#include "io/signal_cleanup.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <thread>

#include "base/text.h"

namespace proflens {
namespace {

struct WatchedMapping {
  std::string_view bytes;
  std::string file;
};

struct Cleanups {
  std::atomic_flag in_use;
  std::list<std::string> paths;
  std::list<WatchedMapping> mappings;
  void (*observer)(bool has_paths) = [](bool) {};
};

// Never destroyed, since a signal may come during exit.
Cleanups& cleanups() {
  static auto* const only = new Cleanups;
  return *only;
}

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

}  // namespace

CleanupLock::CleanupLock() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &blocked_before_);
  while (cleanups().in_use.test_and_set()) std::this_thread::yield();
}

CleanupLock::~CleanupLock() {
  cleanups().in_use.clear();
  pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
}

void observe_registered_paths(void (*observer)(bool)) { cleanups().observer = observer; }

void remove_registered_paths(const CleanupLock& /*held*/) {
  for (const std::string& path : cleanups().paths) {
    if (unlink(path.c_str()) != 0) remove_folder_of_files(path.c_str());
  }
}

const std::string* file_mapped_at(const void* address, const CleanupLock& /*held*/) {
  for (const auto& [bytes, file] : cleanups().mappings) {
    if (address >= bytes.begin() && address < bytes.end()) return &file;
  }
  return nullptr;
}

void remove_on_signal(const std::string& path) {
  std::list<std::string> added{path};
  const CleanupLock lock;
  if (cleanups().paths.empty()) cleanups().observer(true);
  cleanups().paths.splice(cleanups().paths.begin(), added);
}

void cancel_removal(const std::string& path) {
  std::list<std::string> removed;
  const CleanupLock lock;
  auto& paths = cleanups().paths;
  const auto found = std::ranges::find(paths, path);
  if (found != paths.end()) removed.splice(removed.end(), paths, found);
  if (paths.empty()) cleanups().observer(false);
}

void watch_for_shrinking(std::string_view mapping, const std::string& file) {
  std::list<WatchedMapping> added{{mapping, printable(file)}};
  const CleanupLock lock;
  cleanups().mappings.splice(cleanups().mappings.begin(), added);
}

void stop_watching(std::string_view mapping) {
  std::list<WatchedMapping> removed;
  const CleanupLock lock;
  auto& mappings = cleanups().mappings;
  const auto found = std::ranges::find(mappings, mapping.data(),
                                       [](const auto& watched) { return watched.bytes.data(); });
  if (found != mappings.end()) removed.splice(removed.end(), mappings, found);
}

}  // namespace proflens
