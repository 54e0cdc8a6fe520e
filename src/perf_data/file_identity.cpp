#include "perf_data/file_identity.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include <chrono>
#include <utility>

#include "io/file.h"

namespace proflens {
namespace {

// Such a file system may show other numbers than the kernel recorded for the same file.
bool is_layered(const File& file) {
  struct statfs system{};
  return fstatfs(file.descriptor(), &system) != 0 || system.f_type == OVERLAYFS_SUPER_MAGIC ||
         system.f_type == FUSE_SUPER_MAGIC || system.f_type == ECRYPTFS_SUPER_MAGIC;
}

}  // namespace

int64_t latest_date_of(uint64_t record_time) {
  using namespace std::chrono;
  if (record_time == 0 || record_time > INT64_MAX / 4) return INT64_MAX;
  const auto boot = system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
  // perf's clock starts a little apart from the system's, and NTP does not correct its pace.
  const auto drift = seconds(2) + nanoseconds(record_time / 1000);
  return nanoseconds(boot + nanoseconds(record_time) + drift).count();
}

bool was_replaced(const std::string& path, const FileIdentity& recorded, int64_t mapped_by_ns) {
  const auto file = File::open_if_regular(path);
  struct stat now{};
  if (!file || fstat(file->descriptor(), &now) != 0) return false;
  const auto is_later = [&](const timespec& date) {
    constexpr int64_t second = 1'000'000'000;
    return std::pair<int64_t, int64_t>(date.tv_sec, date.tv_nsec) >
           std::pair(mapped_by_ns / second, mapped_by_ns % second);
  };
  if (recorded.inode != 0 && now.st_ino != recorded.inode) {
    return now.st_dev == makedev(recorded.device_major, recorded.device_minor) ||
           !is_layered(*file) || is_later(now.st_ctim);
  }
  // A linker deletes its output first, and the new file often gets the same inode number.
  long generation = 0;
  const bool has_generation =
      recorded.generation != 0 && ioctl(file->descriptor(), FS_IOC_GETVERSION, &generation) == 0;
  if (has_generation && static_cast<uint32_t>(generation) != recorded.generation) return true;
  // A copy can set the date of the content to anything, but not that of the inode. That one also
  // changes with a new link, such as perf's build-id cache makes.
  return is_later(now.st_ctim) && (is_later(now.st_mtim) || now.st_nlink == 1);
}

}  // namespace proflens
