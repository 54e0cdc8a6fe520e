// CFI is a table with a row for each instruction, stored as a program that edits one row while it
// advances through a function. Running it up to an address gives that address's row:
//
//   code                 CFI instructions                       row from there on
//   f+0  push %rbp       def_cfa rsp 8; offset rip -8           CFA = rsp + 8
//   f+1  mov %rsp,%rbp   advance 1; def_cfa_offset 16;
//                        offset rbp -16                         CFA = rsp + 16, rbp at CFA - 16
//   f+4  ...             advance 3; def_cfa_register rbp        CFA = rbp + 16, rbp at CFA - 16
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "elf/cfi_section.h"
#include "elf/elf_file.h"
#include "unwind/machine_state.h"

namespace proflens {

// Where the caller's value of a register is. Offsets count from the CFA, the canonical frame
// address: the stack pointer before the call.
struct RegisterRule {
  enum class Kind : uint8_t {
    unchanged,
    undefined,
    at_offset,
    is_offset,
    in_register,
    at_expression,
    is_expression,
  };
  Kind kind = Kind::unchanged;
  int64_t number = 0;  // an offset or a register
  std::string_view expression;
};

// How to get from one instruction to its caller: a row of DWARF's call frame table.
struct CfiRow {
  static constexpr unsigned register_count = 33;  // the rest never lead to a caller

  uint64_t cfa_register = UINT64_MAX;
  int64_t cfa_offset = 0;
  std::string_view cfa_expression;  // replaces those two unless it is empty
  std::array<RegisterRule, register_count> registers;
  unsigned return_register = 0;
  // The kernel made this frame, so the "caller" was interrupted and made no call.
  bool is_signal_frame = false;

  void save_at(unsigned number, int64_t offset) {
    registers[number] = {RegisterRule::Kind::at_offset, offset};
  }
};

// Runs an entry's call frame instructions up to an address in it. Throws Error if they are damaged.
CfiRow run_frame_program(const CfiSection& section, const Fde& entry, uint64_t link_address);

// The value of a DWARF expression, which starts with `cfa` on its stack if that is given.
// Nothing if it is damaged, does not end, or needs a register or memory that was not saved. In
// the last case, `unsaved_address` gets the address.
std::optional<uint64_t> evaluate_expression(std::string_view expression, const Registers& registers,
                                            const StackDump& memory,
                                            std::optional<uint64_t> cfa = std::nullopt,
                                            std::optional<uint64_t>* unsaved_address = nullptr);

// Rules for code that often has no CFI and is recognised by its instructions: PLT stubs, and the
// trampolines through which signal handlers return.
std::optional<CfiRow> stub_rules(const ElfFile& program, uint64_t link_address);

class Binary;
// From a jitdump's unwind records, or for CPython's trampolines. Throws Error if they are damaged.
std::optional<CfiRow> jit_rules(const Binary& binary, const Arch& arch, uint64_t address,
                                uint32_t generation);
// From the sizes of frames in a Go program's table of functions.
bool has_go_rules(const Binary& binary, const Arch& arch, uint64_t link_address);
std::optional<CfiRow> go_rules(const Binary& binary, uint64_t link_address);

}  // namespace proflens
