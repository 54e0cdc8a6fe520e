// Profiles for compilers and linkers. Each is of one binary, whose code must be at hand.
#pragma once

#include <string>

#include "io/output.h"
#include "symbolize/binary.h"
#include "symbolize/execution_counts.h"

namespace proflens {

struct ProfiledBinary {
  const Binary& binary;
  const ExecutionCounts& counts;
  std::string event;
  unsigned jobs = 1;
};

using WriteCompilerProfile = void (*)(Output& out, const ProfiledBinary& profiled);

// The text that `clang -fprofile-sample-use` reads.
void write_llvm_sample(Output& out, const ProfiledBinary& profiled);
// The .fdata of `llvm-bolt -data`.
void write_bolt(Output& out, const ProfiledBinary& profiled);
// For a linker's --symbol-ordering-file: the hottest code first, and callees next to their callers.
void write_symbol_order(Output& out, const ProfiledBinary& profiled);

}  // namespace proflens
