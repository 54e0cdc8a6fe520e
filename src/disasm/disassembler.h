#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "elf/elf_file.h"

namespace proflens {

enum class Flow : uint8_t { next, jump, conditional_jump, call, exit };

struct Instruction {
  uint64_t address = 0;
  uint32_t size = 0;  // never 0
  Flow flow = Flow::next;
  bool decoded = true;  // else `text` shows the bytes, as `.byte` or `.inst`
  std::string text;     // the mnemonic, a blank, the operands; addresses are 0x and lower-case hex
  std::optional<uint64_t> target;     // of a direct jump or call
  std::optional<uint64_t> reference;  // of an x86 operand that is relative to the instruction
};

enum class AssemblySyntax : uint8_t { att, intel };

struct InstructionSet {
  uint16_t machine = 0;                          // EM_*
  AssemblySyntax syntax = AssemblySyntax::att;   // x86 only
  bool thumb = false;                            // ARM only
  std::endian byte_order = std::endian::little;  // ARM only
};

// True for x86-64, x86, AArch64 and ARM.
bool can_disassemble(uint16_t machine);

// Instructions that cover all of `code`, which is loaded at `address`. Throws for other machines.
std::vector<Instruction> disassemble(std::string_view code, uint64_t address,
                                     const InstructionSet& set);

// What a GNU or LLVM objdump makes of the code from `start` to before `end`. Throws if it fails.
std::vector<Instruction> objdump_instructions(const std::string& objdump, const ElfFile& file,
                                              uint64_t start, uint64_t end, AssemblySyntax syntax);

}  // namespace proflens
