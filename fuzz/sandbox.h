#pragma once

#include <string>
#include <string_view>

#include "target.h"

namespace proflens::fuzz {

// A scratch folder, outside which no file exists for a target. One to a process.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  // In `bytes`, a line ">>>> NAME" ends the input and begins a file beside it. Aborts if the target
  // opens a file outside the folder, or takes more CPU time than any small input should.
  void run(const Target& target, std::string_view bytes) const;

 private:
  std::string folder_;
};

}  // namespace proflens::fuzz
