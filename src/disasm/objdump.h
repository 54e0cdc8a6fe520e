#pragma once

#include <string>
#include <vector>

#include "disasm/disassembler.h"
#include "elf/elf_file.h"

namespace proflens {

// What a GNU or LLVM objdump makes of the code from `start` to before `end`. Throws if it fails.
std::vector<Instruction> objdump_instructions(const std::string& objdump, const ElfFile& file,
                                              uint64_t start, uint64_t end, AssemblySyntax syntax);

}  // namespace proflens
