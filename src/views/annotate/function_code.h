#pragma once

#include <string>
#include <vector>

#include "disasm/disassembler.h"
#include "symbolize/binary.h"

namespace proflens {

struct CodeOptions {
  AssemblySyntax syntax = AssemblySyntax::att;
  std::string objdump;  // a program to use instead of the built-in disassemblers
};

struct NamedInstruction : Instruction {
  // Of its target or reference: "name", "name+0x1c", or "+0x1c" within the same function.
  std::string target_name;
};

struct FunctionCode {
  std::vector<NamedInstruction> instructions;
  std::string why_missing;  // if there are none: the cause and what to do
};

// `symbol` is one of the binary's, found with `generation`.
FunctionCode function_code(const Binary& binary, const Symbol& symbol, uint32_t generation,
                           const CodeOptions& options);

}  // namespace proflens
