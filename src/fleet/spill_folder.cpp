#include "fleet/spill_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

namespace proflens {
namespace {

const std::string& spill_path() {
  // Never destroyed, since a signal may come while the process exits.
  static const auto* const path = new std::string(std::filesystem::temp_directory_path() /
                                                  fmt::format("proflens-{}", getpid()));
  return *path;
}

// Only system calls, as a signal handler must.
void delete_spill_and_end(int number) {
  const int folder = open(spill_path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  alignas(dirent64) std::array<char, 4096> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  rmdir(spill_path().c_str());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

const std::string& spill_folder() {
  const std::string& path = spill_path();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, delete_spill_and_end) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  return path;
}

}  // namespace proflens
