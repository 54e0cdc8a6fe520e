#include "io/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "io/file.h"
#include "io/signal_cleanup.h"
#include "io/stream_link.h"

namespace proflens {
namespace {

constexpr mode_t new_file_mode = 0666;

std::string claim_staging_path(const std::string& path) {
  std::string staging = fmt::format("{}.{}.partial", path, getpid());
  remove_on_signal(staging);
  return staging;
}

}  // namespace

Output::Output(Output&& other) noexcept { *this = std::move(other); }

Output& Output::operator=(Output&& other) noexcept {
  std::swap(choose_file_, other.choose_file_);
  std::swap(file_, other.file_);
  std::swap(buffer_, other.buffer_);
  std::swap(final_path_, other.final_path_);
  std::swap(staging_path_, other.staging_path_);
  std::swap(is_update_, other.is_update_);
  return *this;
}

Output::~Output() {
  if (staging_path_.empty()) return;
  unlink(staging_path_.c_str());
  cancel_removal(staging_path_);
}

Output Output::open(const std::string& path) {
  if (path != "-") refuse_to_replace_input(path);
  Output output = open_update(path);
  output.is_update_ = false;
  return output;
}

Output Output::open_update(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.empty() || path == "-") {
    return Output(File::duplicate(STDOUT_FILENO, "standard output"));
  }
  if (const auto stream = stream_behind_link(path)) return Output(File::duplicate(*stream, path));
  Output output;
  output.is_update_ = true;
  int descriptor = -1;
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A nameless file leaves nothing behind even if we are killed; not every file system has them.
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    output.final_path_ = target;
    const fs::file_status old = fs::status(target);
    const mode_t mode =
        fs::exists(old) ? static_cast<mode_t>(old.permissions() & fs::perms::all) : new_file_mode;
    if (fs::exists("/proc/self/fd")) {
      descriptor = ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    }
    if (descriptor < 0) {
      output.staging_path_ = claim_staging_path(target);
      descriptor =
          ::open(output.staging_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    if (descriptor >= 0 && fs::exists(old)) fchmod(descriptor, mode);  // whatever the umask is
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
  if (!file_ && choose_file_) file_ = choose_file_(buffer_, false);
  if (!file_) return;
  file_->write(buffer_);
  buffer_.clear();
}

void Output::commit() {
  if (!file_ && choose_file_) file_ = choose_file_(buffer_, true);
  flush();
  if (!file_ || final_path_.empty()) return;
  if (!is_update_) refuse_to_replace_input(file_->name());  // one that was read meanwhile
  if (staging_path_.empty()) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", file_->descriptor());
    staging_path_ = claim_staging_path(final_path_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, staging_path_.c_str(), AT_SYMLINK_FOLLOW) !=
        0) {
      throw Error::from_errno(file_->name(), "create");
    }
  }
  // A network file system may tell of a full disk only when a descriptor is closed.
  if (close(dup(file_->descriptor())) != 0) throw Error::from_errno(file_->name(), "write");
  if (std::rename(staging_path_.c_str(), final_path_.c_str()) != 0) {
    throw Error::from_errno(file_->name(), "replace");
  }
  cancel_removal(std::exchange(staging_path_, ""));
  final_path_.clear();
}

bool Output::is_terminal() const { return file_ && isatty(file_->descriptor()) == 1; }

}  // namespace proflens
