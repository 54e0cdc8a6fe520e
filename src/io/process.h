#pragma once

#include <string>
#include <vector>

#include "io/file.h"

namespace proflens {

// A child program, found on PATH and started without a shell.
class Process {
 public:
  // A null stream leaves the child ours.
  explicit Process(const std::vector<std::string>& arguments, const File* input = nullptr,
                   const File* output = nullptr, const File* errors = nullptr);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // The exit code, or 128 plus the signal that ended it.
  int wait();

 private:
  int pid_ = -1;
};

struct Pipe {
  File read_end;
  File write_end;
};
Pipe make_pipe(const std::string& name);

// The running program's own file.
std::string own_program();

// Runs a program to its end and returns its standard output. Throws if it fails.
std::string output_of(const std::vector<std::string>& arguments);

}  // namespace proflens
