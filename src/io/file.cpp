#include "io/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "io/signal_cleanup.h"
#include "io/size_limit.h"

namespace proflens {
namespace {

struct stat status_of(const File& file) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) throw Error::from_errno(file.name(), "inspect");
  return status;
}

// Repeats `transfer(bytes done)` until `size` bytes have moved or it reports the end.
template <class Transfer>
size_t transfer_fully(const File& file, size_t size, std::string_view action, Transfer transfer) {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = transfer(done);
    if (count == 0) break;
    if (count > 0) {
      done += static_cast<size_t>(count);
    } else if (errno == EPIPE) {
      throw BrokenPipe(Error::from_errno(file.name(), action));
    } else if (errno != EINTR) {
      throw Error::from_errno(file.name(), action);
    }
  }
  return done;
}

std::mutex noted_inputs_mutex;
std::set<std::pair<dev_t, ino_t>> noted_inputs;

void note_input(const struct stat& status) {
  const std::scoped_lock lock(noted_inputs_mutex);
  noted_inputs.emplace(status.st_dev, status.st_ino);
}

bool is_noted_input(const std::filesystem::path& path) {
  struct stat status{};
  const std::scoped_lock lock(noted_inputs_mutex);
  return stat(path.c_str(), &status) == 0 && noted_inputs.contains({status.st_dev, status.st_ino});
}

}  // namespace

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error::from_errno(path, "open");
  note_input_file(descriptor);
  return {descriptor, path};
}

std::optional<File> File::open_if_regular(const std::string& path) {
  if (!is_regular_file(path)) return std::nullopt;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return std::nullopt;
  File file(descriptor, path);
  if (!file.is_regular()) return std::nullopt;  // it was replaced meanwhile
  note_input_file(descriptor);
  return file;
}

File File::duplicate(int descriptor, std::string name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw Error::from_errno(name, "open");
  return {copy, std::move(name)};
}

File File::scratch() {
  std::string path = scratch_directory() + "/proflens-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw Error::from_errno(path, "create a temporary file");
  unlink(path.c_str());
  return {descriptor, path};
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

bool File::is_directory() const { return S_ISDIR(status_of(*this).st_mode); }

uint64_t File::size() const { return static_cast<uint64_t>(status_of(*this).st_size); }

int64_t File::modified_ns() const {
  // A file can be given any date, and ours must fit 64 bits as nanoseconds.
  constexpr int64_t second = 1'000'000'000;
  const timespec date = status_of(*this).st_mtim;
  return (std::clamp<int64_t>(date.tv_sec, 0, (INT64_MAX / second) - 1) * second) + date.tv_nsec;
}

size_t File::read(std::span<char> buffer) const {
  return transfer_fully(*this, buffer.size(), "read", [&](size_t done) {
    return ::read(descriptor_, buffer.data() + done, buffer.size() - done);
  });
}

size_t File::read_at(uint64_t offset, std::span<char> buffer) const {
  return transfer_fully(*this, buffer.size(), "read", [&](size_t done) {
    return pread(descriptor_, buffer.data() + done, buffer.size() - done,
                 static_cast<off_t>(offset + done));
  });
}

void File::require_size(uint64_t earlier_size) const {
  if (const uint64_t now = size(); now < earlier_size) {
    throw Error::at_offset(name_, now, "the file shrank as it was read");
  }
}

std::string File::read_all() const {
  constexpr size_t step = size_t{1} << 20;
  std::string bytes;
  size_t filled = 0;
  const uint64_t first_size = size();
  for (size_t room = first_size + 1; filled == bytes.size(); room = step) {
    if (std::max(first_size, filled) > limits::whole_input_bytes) {
      throw Error::in_file(name_, too_large("the content"));
    }
    // Such as /proc/kallsyms. Memory costs nothing until it is touched, and growing copies it.
    if (first_size == 0 && filled > 0) bytes.reserve(16 * step);
    bytes.resize(filled + room);
    filled += read(std::span(bytes).subspan(filled));
  }
  if (filled < first_size) require_size(first_size);
  bytes.resize(filled);
  return bytes;
}

void File::write(std::string_view bytes) const {
  transfer_fully(*this, bytes.size(), "write", [&](size_t done) {
    return ::write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::string scratch_directory() {
  const char* setting = std::getenv("TMPDIR");
  return setting != nullptr && *setting != '\0' ? setting : "/tmp";
}

void note_input_file(int descriptor) {
  if (struct stat status{}; fstat(descriptor, &status) == 0) note_input(status);
}

void note_input_file(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) note_input(status);
}

void refuse_to_replace_input(const std::string& output) {
  if (!is_regular_file(output)) return;
  for (auto path = std::filesystem::canonical(output); path.has_relative_path();
       path = path.parent_path()) {
    if (!is_noted_input(path)) continue;
    throw UsageError(output + " is an input, which the output would replace; give another name");
  }
}

std::string ScratchCopy::path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_.descriptor());
}

MappedFile::MappedFile(const File& file, uint64_t offset, uint64_t size) {
  if (size == 0) return;
  const uint64_t lead = offset % getpagesize();
  void* memory = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                      file.descriptor(), static_cast<off_t>(offset - lead));
  if (memory == MAP_FAILED) throw Error::from_errno(file.name(), "map it into memory");
  bytes_ = {static_cast<const char*>(memory) + lead, size};
  watch_for_shrinking(bytes_, file.name());
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  stop_watching(bytes_);
  const size_t lead = reinterpret_cast<uintptr_t>(bytes_.data()) % getpagesize();
  munmap(const_cast<char*>(bytes_.data() - lead), lead + bytes_.size());
}

}  // namespace proflens
