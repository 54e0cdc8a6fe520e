// No output may replace a file that the program reads, whichever flag, profile or binary led to it.
// So every file that is opened for reading is noted here, and Output asks before it replaces one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace proflens {

// An open file descriptor, and the name that errors call it by.
class File {
 public:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // For paths that the user typed. Throws when the file cannot be opened.
  static File open(const std::string& path);
  // For paths that a profile names: a FIFO or a device could hang us, so it counts as missing.
  static std::optional<File> open_if_regular(const std::string& path);
  // Another descriptor for an open file, with which it shares its position.
  static File duplicate(int descriptor, std::string name);
  // A nameless file in the temporary directory, gone when closed.
  static File scratch();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  bool is_regular() const;
  bool is_directory() const;
  uint64_t size() const;
  // Throws if it is now smaller than it was.
  void require_size(uint64_t earlier_size) const;
  int64_t modified_ns() const;
  int64_t modified_seconds() const { return modified_ns() / 1'000'000'000; }

  // Both fill the buffer, unless the file ends first, and return the bytes read.
  size_t read(std::span<char> buffer) const;
  size_t read_at(uint64_t offset, std::span<char> buffer) const;
  // The rest of the file as it is. Works on /proc files, whose size reads as 0.
  std::string read_all() const;
  void write(std::string_view bytes) const;

 private:
  int descriptor_;
  std::string name_;
};

bool is_regular_file(const std::string& path);
// TMPDIR, or /tmp if that is unset or empty.
std::string scratch_directory();

// Files are known by device and inode, so any other name or link counts too.
void note_input_file(int descriptor);
// For a file that was named and may never be opened. A folder stands for all that it holds.
void note_input_file(const std::string& path);

// Throws UsageError if `output` is a noted file.
void refuse_to_replace_input(const std::string& output);

// A part of a file in private, writable memory. Should the file lose it meanwhile, the program ends
// with an error when it next looks there.
class MappedFile {
 public:
  MappedFile(const File& file, uint64_t offset, uint64_t size);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_{""};
};

// Bytes for code that can only take a path. The file has no name, so no exit can leave it behind.
class ScratchCopy {
 public:
  explicit ScratchCopy(std::string_view bytes) : file_(File::scratch()) { file_.write(bytes); }

  const File& file() const { return file_; }
  // Good for child processes too.
  std::string path() const;

 private:
  File file_;
};

}  // namespace proflens
