#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/compression.h"
#include "io/file.h"

namespace proflens {

// A file or standard input, read once from start to end. gzip and zstd are undone on the way.
class Input {
 public:
  explicit Input(File file);
  // "-" is standard input.
  static Input open(const std::string& path);

  const std::string& name() const { return file_.name(); }
  // A directory has no bytes: its reader opens what is inside.
  bool is_directory() const { return is_directory_; }
  // The size of the content, when that is known before reading it.
  std::optional<uint64_t> size() const;
  int64_t modified_seconds() const { return file_.modified_seconds(); }
  // Nothing for a pipe, whose writer may still be at work.
  std::optional<int64_t> modified_ns() const {
    return file_.is_regular() ? std::optional(file_.modified_ns()) : std::nullopt;
  }

  // Up to `size` of the next bytes, without consuming them.
  std::string_view peek(size_t size);
  // Fills the buffer, unless the input ends first, and returns the bytes read.
  size_t read(std::span<char> buffer);
  // All that is left, if that takes no copying, as for a small gzip file.
  std::optional<std::string> take_if_in_memory();
  // Refuses more than limits::whole_input_bytes.
  std::string read_all();
  // The whole content for random access, before any read(). Copies a pipe to a scratch file.
  const File& seekable();

  // The number of a text's last line if that has no line end, else 0. Set by LineReader.
  uint64_t unended_line = 0;

 private:
  size_t read_unbuffered(std::span<char> buffer);
  size_t read_file(std::span<char> buffer) const;
  uint64_t measure_content() const;

  File file_;
  bool is_directory_;
  uint64_t size_when_opened_;
  std::unique_ptr<Decompressor> decompressor_;
  std::string compressed_;
  size_t compressed_used_ = 0;
  std::string peeked_;
  size_t peeked_used_ = 0;
  bool all_is_peeked_ = false;
  std::optional<File> copy_;
};

// As messages call the input at a path, or at "-".
inline std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// What an Input is opened from: a path, or "-".
class InputSource {
 public:
  InputSource(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  // One that can be opened again and again, by one Input at a time. A pipe is copied for that.
  InputSource repeatable() const;
  Input open() const;

 private:
  std::string path_;
  std::shared_ptr<const File> copy_;
};

}  // namespace proflens
