#include "record/recording_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace proflens {

RecordingFile::RecordingFile(std::string path, std::span<const DescribedEvent> events,
                             FeatureSet features)
    : path_(std::move(path)), file_(open_file()) {
  if (staged_path_.empty()) {
    pipe_writer_.emplace(file_, events, std::move(features));
    return;
  }
  try {
    file_writer_.emplace(std::bind_front(&RecordingFile::write_at, this), events,
                         std::move(features));
  } catch (const Error&) {
    unlink(staged_path_.c_str());
    throw;
  }
}

RecordingFile::~RecordingFile() {
  if (!staged_path_.empty()) unlink(staged_path_.c_str());
}

File RecordingFile::open_file() {
  if (path_ == "-") return File::duplicate(STDOUT_FILENO, "standard output");
  struct stat status{};
  const bool is_special = stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  std::string staged = is_special ? "" : path_ + ".XXXXXX";
  const int descriptor =
      is_special ? open(path_.c_str(), O_WRONLY | O_CLOEXEC) : mkostemp(staged.data(), O_CLOEXEC);
  if (descriptor < 0) throw Error::from_errno(path_, "create");
  staged_path_ = std::move(staged);
  return {descriptor, path_};
}

void RecordingFile::write_at(uint64_t offset, std::string_view bytes) const {
  if (lseek(file_.descriptor(), static_cast<off_t>(offset), SEEK_SET) < 0) {
    throw Error::from_errno(path_, "seek");
  }
  file_.write(bytes);
}

void RecordingFile::publish() {
  if (staged_path_.empty()) return;
  const std::string old = path_ + ".old";
  if (rename(path_.c_str(), old.c_str()) != 0 && errno != ENOENT) {
    throw Error::from_errno(path_, "keep the last recording as " + old);
  }
  if (rename(staged_path_.c_str(), path_.c_str()) != 0) throw Error::from_errno(path_, "create");
  staged_path_.clear();
}

std::optional<uint64_t> RecordingFile::size() const {
  return file_writer_ ? std::optional(file_.size()) : std::nullopt;
}

}  // namespace proflens
