#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace proflens {

// Where in a file something is wrong.
struct FilePosition {
  enum class Unit : uint8_t { line, offset };
  Unit unit;
  uint64_t number;
};

// Bad input, or a failed system call. Ends the program with exit code 1.
// what() is "FILE: line 7: CAUSE", less the parts that are not known.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause) : Error("", std::nullopt, cause) {}
  Error(std::string_view file, std::optional<FilePosition> position, std::string_view cause);

  static Error in_file(std::string_view file, std::string_view cause);
  static Error at_offset(std::string_view file, uint64_t offset, std::string_view cause);
  static Error at_line(std::string_view file, uint64_t line, std::string_view cause);
  // The cause is "cannot ACTION: " and the text of errno.
  static Error from_errno(std::string_view file, std::string_view action);

  const std::string& file() const { return file_; }  // empty if it is about no file
  std::optional<FilePosition> position() const { return position_; }
  const std::string& cause() const { return cause_; }
  // The same error, with one more line after its cause.
  Error with_advice(std::string_view advice) const;

 private:
  std::string file_;
  std::optional<FilePosition> position_;
  std::string cause_;
};

// The reader of a pipe has left, and SIGPIPE is ignored.
class BrokenPipe : public Error {
 public:
  explicit BrokenPipe(const Error& error) : Error(error) {}
};

// A compressed stream stops early. A reader may still use what came before.
class CutShort : public Error {
 public:
  explicit CutShort(const Error& error) : Error(error) {}
};

// A wrong command line. Ends the program with exit code 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace proflens
