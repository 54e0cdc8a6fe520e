#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace proflens {

// Bad input, or a failed system call. Ends the program with exit code 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  static Error in_file(std::string_view file, std::string_view cause);
  static Error at_offset(std::string_view file, uint64_t offset, std::string_view cause);
  static Error at_line(std::string_view file, uint64_t line, std::string_view cause);
  // "FILE: cannot ACTION: " and the text of errno.
  static Error from_errno(std::string_view file, std::string_view action);
};

// The reader of a pipe has left, and SIGPIPE is ignored.
class BrokenPipe : public Error {
 public:
  using Error::Error;
};

// A wrong command line. Ends the program with exit code 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace proflens
