#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.h"

namespace proflens {

// Buffered output. A file appears under its name only at commit(), whole.
class Output {
 public:
  // Collects in memory: see text().
  Output() = default;
  // Streams to an open descriptor, such as a pipe.
  explicit Output(File stream) : file_(std::move(stream)) {}
  // Streams to a file that is chosen once there is text to write: the first 64 KiB, or all of it.
  using ChooseFile = std::function<File(std::string_view text, bool is_all)>;
  explicit Output(ChooseFile choose) : choose_file_(std::move(choose)) {}
  Output(Output&& other) noexcept;
  Output& operator=(Output&& other) noexcept;
  ~Output();

  // An empty path or "-" is standard output. Refuses to replace a file that the program reads.
  static Output open(const std::string& path);
  // For the next version of a file, which is made from the present one.
  static Output open_update(const std::string& path);

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= flush_bytes) flush();
  }
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    print_formatted(format, fmt::make_format_args(args...));
  }
  void flush();
  void commit();

  bool is_terminal() const;
  const std::string& text() const { return buffer_; }

 private:
  static constexpr size_t flush_bytes = size_t{64} << 10;
  void print_formatted(fmt::string_view format, fmt::format_args args);

  ChooseFile choose_file_;
  std::optional<File> file_;
  std::string buffer_;
  std::string final_path_;    // empty for a stream
  std::string staging_path_;  // empty while the staged file has no name
  bool is_update_ = false;
};

}  // namespace proflens
