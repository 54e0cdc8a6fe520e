#pragma once

#include <vector>

#include "disasm/disassembler.h"
#include "write/compiler/compiler_profiles.h"

namespace proflens {

struct CountedInstruction : Instruction {
  bool starts_block = false;
  Weight executions = 0;
  Weight fall_throughs = 0;  // to the next instruction; known only from branch stacks
};

struct ExecutedFunction {
  const Symbol* symbol = nullptr;
  std::vector<CountedInstruction> code;
};

// The functions that ran, by rising address. Branch stacks count executions. Plain samples measure
// time, and pile up behind slow instructions, so each block's are spread evenly over it.
std::vector<ExecutedFunction> count_instructions(const ProfiledBinary& profiled);

}  // namespace proflens
