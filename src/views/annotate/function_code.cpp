#include "views/annotate/function_code.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "disasm/disassembler.h"
#include "elf/demangle.h"
#include "elf/elf_symbols.h"
#include "symbolize/plan9_aout.h"

namespace proflens {
namespace {

constexpr uint32_t arm_code_is_little_endian = 0x00800000;  // EF_ARM_BE8

std::vector<Instruction> data_words(std::string_view bytes, uint64_t address, std::endian order) {
  std::vector<Instruction> words;
  for (size_t at = 0; at < bytes.size(); at += words.back().size) {
    const bool whole = bytes.size() - at >= 4 && (address + at) % 4 == 0;
    words.push_back({.address = address + at,
                     .size = whole ? 4U : 1U,
                     .text = whole
                                 ? fmt::format(".word {:#010x}", load<uint32_t>(&bytes[at], order))
                                 : fmt::format(".byte {:#04x}", load<uint8_t>(&bytes[at]))});
  }
  return words;
}

// A function may mix ARM code, Thumb code and constants.
std::vector<Instruction> arm_instructions(const BinaryFiles& files, std::string_view code,
                                          uint64_t start) {
  const ElfFile& program = *files.program;
  const auto flags =
      load<uint32_t>(&program.bytes()[offsetof(Elf32_Ehdr, e_flags)], program.byte_order());
  const std::endian order =
      (flags & arm_code_is_little_endian) != 0 ? std::endian::little : program.byte_order();
  const uint64_t end = start + code.size();
  std::vector<ArmMark> marks = arm_marks(files.debug ? *files.debug : program, start, end);
  marks.insert(marks.begin(), {start, 'a'});
  marks.push_back({end});
  std::vector<Instruction> instructions;
  for (size_t index = 0; index + 1 < marks.size(); ++index) {
    const auto [address, kind] = marks[index];
    const std::string_view run = code.substr(address - start, marks[index + 1].address - address);
    std::ranges::move(
        kind == 'd' ? data_words(run, address, program.byte_order())
                    : disassemble(run, address, {EM_ARM, AssemblySyntax::att, kind == 't', order}),
        std::back_inserter(instructions));
  }
  return instructions;
}

std::string name_of_address(const Binary& binary, uint64_t address) {
  const Symbol* symbol = binary.symbol_at(address);
  if (symbol == nullptr) symbol = binary.unnamed_function_at(address);
  if (symbol == nullptr) return {};
  std::string name = demangle(symbol->name);
  if (address == symbol->start) return name;
  return fmt::format("{}+{:#x}", name, address - symbol->start);
}

FunctionCode with_names(const Binary& binary, const Symbol& symbol,
                        std::vector<Instruction> instructions) {
  const ElfFile* program = binary.files().program.get();
  // Calls through the GOT are named after what the loader puts there.
  std::set<uint64_t> indirect;
  for (const Instruction& instruction : instructions) {
    if (instruction.reference && instruction.flow != Flow::next) {
      indirect.insert(*instruction.reference);
    }
  }
  std::map<uint64_t, SlotContent> slots;
  if (program != nullptr) slots = relocated_slots(*program, indirect);
  const bool is_linked = program == nullptr || program->type() != ET_REL;

  FunctionCode code;
  for (Instruction& instruction : instructions) {
    const auto address = instruction.target ? instruction.target : instruction.reference;
    std::string name;
    if (!address || (!is_linked && *address == instruction.address + instruction.size)) {
      instruction.target.reset();  // a kernel module's calls are filled in when it is loaded
      instruction.reference.reset();
    } else if (*address > symbol.start && *address < symbol.end) {
      name = fmt::format("+{:#x}", *address - symbol.start);
    } else if (const auto slot = slots.find(*address); slot == slots.end()) {
      name = name_of_address(binary, *address);
    } else {
      name = slot->second.name.empty() ? name_of_address(binary, slot->second.address)
                                       : demangle(slot->second.name);
    }
    code.instructions.push_back({std::move(instruction), std::move(name)});
  }
  return code;
}

FunctionCode aout_code(const Binary& binary, const Symbol& symbol, const CodeOptions& options) {
  const uint16_t machine = binary.aout()->machine().elf_machine;
  if (!options.objdump.empty()) return {{}, "objdump cannot read a Plan 9 a.out"};
  if (!can_disassemble(machine)) return {{}, "there is no disassembler for this a.out's processor"};
  const std::string_view code = binary.aout()->bytes_at(symbol.start, symbol.end - symbol.start);
  return with_names(binary, symbol, disassemble(code, symbol.start, {machine, options.syntax}));
}

std::string why_no_image(const Binary& binary) {
  const Module& module = binary.module();
  if (binary.files().text && !binary.files().program) {
    return fmt::format("a map has no code; name the program with {} FILE too", Option::binary);
  }
  if (module.kind == ModuleKind::jit) {
    return "a JIT map has no code; that takes a jitdump file, if the runtime can write one";
  }
  if (module.kind == ModuleKind::kernel) {
    return fmt::format("kallsyms has no code; name the kernel's image with {} FILE instead",
                       Option::vmlinux);
  }
  if (module.path.empty())
    return fmt::format("the profile names no binary; give it with {} FILE", Option::binary);
  return fmt::format("the code of {} was not found; see {}, {} and {}", module.path, Option::binary,
                     Option::symfs, Option::debug_dir);
}

}  // namespace

FunctionCode function_code(const Binary& binary, const Symbol& symbol, uint32_t generation,
                           const CodeOptions& options) {
  if (binary.aout() != nullptr) return aout_code(binary, symbol, options);
  if (const JitDump* dump = binary.jit_dump()) {
    const JitCode* code = dump->find(symbol.start, generation);
    if (code == nullptr || !can_disassemble(dump->machine())) {
      return {{}, "there is no disassembler for this machine's JIT code"};
    }
    return with_names(binary, symbol,
                      disassemble(code->bytes, symbol.start, {dump->machine(), options.syntax}));
  }
  const ElfFile* program = binary.files().program.get();
  const std::string_view code = program != nullptr && binary.addresses_fit_image()
                                    ? program->bytes_at(symbol.start, symbol.end - symbol.start)
                                    : "";
  if (code.empty()) return {{}, why_no_image(binary)};
  if (!options.objdump.empty()) {
    return with_names(binary, symbol,
                      objdump_instructions(options.objdump, *program, symbol.start,
                                           symbol.start + code.size(), options.syntax));
  }
  if (!can_disassemble(program->machine())) {
    return {{},
            fmt::format(
                "there is no built-in disassembler for ELF machine {}; name one with {} PROGRAM",
                program->machine(), Option::objdump)};
  }
  return with_names(binary, symbol,
                    program->machine() == EM_ARM
                        ? arm_instructions(binary.files(), code, symbol.start)
                        : disassemble(code, symbol.start, {program->machine(), options.syntax}));
}

}  // namespace proflens
