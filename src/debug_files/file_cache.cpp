#include "debug_files/file_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <vector>

#include "base/error.h"

namespace proflens {
namespace {

// Only for the user: they hold other people's programs, and the kernel's addresses.
void make_private_folders(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST) return;
  if (errno == ENOENT && folder.has_relative_path()) make_private_folders(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    throw Error::from_errno(folder.native(), "create");
  }
}

// To the copy's position. Where the file system can, the first way shares blocks until one changes.
void copy_bytes(const File& source, off_t from, off_t until, const File& copy) {
  while (from < until) {
    ssize_t count =
        copy_file_range(source.descriptor(), &from, copy.descriptor(), nullptr, until - from, 0);
    if (count < 0) count = sendfile(copy.descriptor(), source.descriptor(), &from, until - from);
    if (count < 0) throw Error::from_errno(copy.name(), "write");
    if (count == 0) throw Error::in_file(source.name(), "the file shrank as it was read");
  }
}

std::string bytes_before(const File& file, uint64_t end) {
  std::string bytes(std::min<uint64_t>(end, 256), '\0');
  bytes.resize(file.read_at(end - bytes.size(), bytes));
  return bytes;
}

}  // namespace

bool FileCache::has(const std::string& path, uint64_t least_size) const {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || std::cmp_less(status.st_size, least_size)) return false;
  const std::array<timespec, 2> used_now{{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  utimensat(AT_FDCWD, path.c_str(), used_now.data(), 0);
  return true;
}

bool FileCache::write_whole(const std::string& path, uint64_t size,
                            const std::function<void(const File&)>& write) {
  if (!is_on()) return false;
  std::string staged;
  try {
    if (folder_.empty()) throw Error("neither HOME nor XDG_CACHE_HOME is set");
    if (size > max_bytes_) throw Error::in_file(folder_, "a file is larger than its limit");
    make_private_folders(folder_);
    make_private_folders(std::filesystem::path(path).parent_path());
    staged = path + ".XXXXXX";
    const File copy(mkostemp(staged.data(), O_CLOEXEC), folder_);
    if (copy.descriptor() < 0) throw Error::from_errno(folder_, "create a file");
    write(copy);
    if (rename(staged.c_str(), path.c_str()) != 0)
      throw Error::from_errno(folder_, "rename a file");
  } catch (const Error& error) {
    unlink(staged.c_str());
    diagnostics_.warn(fmt::format("{}; {}", error.what(), consequence_));
    return false;
  }
  note_added(size);
  return true;
}

bool FileCache::keep(const File& source, const std::string& path) {
  struct stat status{};
  fstat(source.descriptor(), &status);
  return write_whole(path, status.st_size, [&](const File& copy) {
    copy_bytes(source, 0, status.st_size, copy);
    // Its date tells whether a source file has changed since the build.
    const std::array<timespec, 2> dates{{{0, UTIME_NOW}, status.st_mtim}};
    futimens(copy.descriptor(), dates.data());
  });
}

bool FileCache::keep(std::string_view bytes, const std::string& path) {
  return write_whole(path, bytes.size(), [&](const File& copy) { copy.write(bytes); });
}

bool FileCache::keep_up_with(const File& source, const std::string& path) {
  const File copy(open(path.c_str(), O_RDWR | O_CLOEXEC), path);
  const off_t copied = lseek(copy.descriptor(), 0, SEEK_END);
  try {
    const auto size = static_cast<off_t>(source.size());
    if (copied >= 0 && std::cmp_less_equal(size, max_bytes_) &&
        bytes_before(copy, copied) == bytes_before(source, copied)) {
      copy_bytes(source, copied, size, copy);
      has(path, 0);
      note_added(size - copied);
      return size > copied;
    }
  } catch (const Error&) {
    unlink(path.c_str());  // it may end in half a line
  }
  return keep(source, path);
}

void FileCache::note_added(uint64_t bytes) {
  added_bytes_ += bytes;
  if (added_bytes_ > max_bytes_ / 8) prune();
}

void FileCache::prune() {
  if (added_bytes_.exchange(0) == 0) return;
  struct Kept {
    std::pair<int64_t, int64_t> used_at;
    uint64_t size;
    std::filesystem::path path;
  };
  std::vector<Kept> files;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder_, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    struct stat status{};
    if (lstat(entry->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    files.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                     static_cast<uint64_t>(status.st_size),
                     entry->path()});
  }
  std::ranges::sort(files, std::greater(), &Kept::used_at);
  uint64_t total = 0;
  for (const Kept& file : files) {
    total += file.size;
    if (total <= max_bytes_) continue;
    unlink(file.path.c_str());
    if (file.path.parent_path() != folder_) rmdir(file.path.parent_path().c_str());  // if empty
  }
}

}  // namespace proflens
