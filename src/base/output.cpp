#include "base/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/error.h"

namespace proflens {
namespace {

constexpr mode_t new_file_mode = 0666;

std::string staging_path_for(const std::string& path) {
  return fmt::format("{}.{}.partial", path, getpid());
}

}  // namespace

Output::Output(Output&& other) noexcept { *this = std::move(other); }

Output& Output::operator=(Output&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(buffer_, other.buffer_);
  std::swap(final_path_, other.final_path_);
  std::swap(staging_path_, other.staging_path_);
  return *this;
}

Output::~Output() {
  if (!staging_path_.empty()) unlink(staging_path_.c_str());
}

Output Output::open(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty() || path == "-") {
    return Output(File(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output"));
  }
  Output output;
  int descriptor = -1;
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A nameless file leaves nothing behind even if we are killed; not every file system has them.
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    output.final_path_ = target;
    if (fs::exists("/proc/self/fd")) {
      descriptor =
          ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
    }
    if (descriptor < 0) {
      const std::string staging = staging_path_for(target);
      descriptor = ::open(staging.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode);
      if (descriptor >= 0) output.staging_path_ = staging;
    }
  }
  if (descriptor < 0) throw Error::from_errno(path, "create");
  output.file_.emplace(descriptor, path);
  return output;
}

void Output::print_formatted(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, args);
  write({text.data(), text.size()});
}

void Output::flush() {
  if (!file_) return;
  file_->write(buffer_);
  buffer_.clear();
}

void Output::commit() {
  flush();
  if (!file_ || final_path_.empty()) return;
  if (staging_path_.empty()) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", file_->descriptor());
    const std::string staging = staging_path_for(final_path_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, staging.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw Error::from_errno(file_->name(), "create");
    }
    staging_path_ = staging;
  }
  if (std::rename(staging_path_.c_str(), final_path_.c_str()) != 0) {
    throw Error::from_errno(file_->name(), "replace");
  }
  staging_path_.clear();
  final_path_.clear();
}

bool Output::is_terminal() const { return file_ && isatty(file_->descriptor()) == 1; }

}  // namespace proflens
