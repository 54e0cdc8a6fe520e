#include "perf_data/file_identity.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <utility>

#include "io/file.h"

namespace proflens {

bool was_replaced(const std::string& path, const FileIdentity& recorded,
                  std::optional<int64_t> finished_ns) {
  const auto file = recorded.inode == 0 ? std::nullopt : File::open_if_regular(path);
  struct stat now{};
  if (!file || fstat(file->descriptor(), &now) != 0) return false;
  const auto is_later = [&](const timespec& date) {
    constexpr int64_t second = 1'000'000'000;
    return finished_ns && std::pair<int64_t, int64_t>(date.tv_sec, date.tv_nsec) >
                              std::pair(*finished_ns / second, *finished_ns % second);
  };
  if (now.st_ino != recorded.inode) {
    // A layered file system may show other numbers than the kernel recorded for the same file.
    return now.st_dev == makedev(recorded.device_major, recorded.device_minor) ||
           is_later(now.st_ctim);
  }
  // A linker deletes its output first, and the new file often gets the same inode number.
  long generation = 0;
  const bool has_generation =
      recorded.generation != 0 && ioctl(file->descriptor(), FS_IOC_GETVERSION, &generation) == 0;
  if (has_generation && static_cast<uint32_t>(generation) != recorded.generation) return true;
  // A link changes only the second date, and an archive may have set the first to anything.
  return is_later(now.st_mtim) && is_later(now.st_ctim);
}

}  // namespace proflens
