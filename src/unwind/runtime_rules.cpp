// Rules for the code of runtimes, which is in no file or has no CFI there.
#include <elf.h>

#include <algorithm>
#include <array>

#include "symbolize/binary.h"
#include "unwind/cfi_program.h"

namespace proflens {
namespace {

// `frame_size` is what lies below the return address.
CfiRow x86_rules_with_frame(int64_t frame_size) {
  CfiRow rules;
  rules.cfa_register = x86_64_arch.stack_pointer;
  rules.cfa_offset = frame_size + 8;
  rules.return_register = x86_64_arch.return_address;
  rules.save_at(rules.return_register, -8);
  return rules;
}

// The records are written for the files of `perf inject`, where they follow the code.
std::optional<CfiRow> jit_dump_rules(const Binary& binary, const JitCode& code, uint64_t address) {
  const uint64_t padded_size = (code.bytes.size() + 7) & ~uint64_t{7};
  const CfiSection section(code.unwind_rules, code.symbol.start + padded_size,
                           binary.jit_dump()->byte_order(),
                           binary.symbol_file() + ": an unwind record");
  if (!section.damage().empty()) throw Error(section.damage());
  std::optional<Fde> entry = section.only_entry();
  // CPython's state a start that is a few bytes off.
  if (entry) entry->start = code.symbol.start;
  if (!entry) entry = section.entry_at(address);
  return entry ? std::optional(run_frame_program(section, *entry, address)) : std::nullopt;
}

// CPython calls the interpreter through a copy of a trampoline for each function, so that the
// copy's name is in the stack. Its size tells which it is. Either may begin with an endbr64.
//
//   sub $8, %rsp;                call *%rcx;   add $8, %rsp;   ret      up to the first 3.13s
//   push %rbp;  mov %rsp, %rbp;  call *%rcx;   pop %rbp;       ret      since then
struct Trampoline {
  uint64_t size;
  uint64_t first_instruction_size;
  bool saves_frame_pointer;
};

const Trampoline* python_trampoline(const Symbol& symbol) {
  static constexpr std::array<Trampoline, 2> kinds{{{11, 4, false}, {8, 1, true}}};
  constexpr uint64_t endbr64_size = 4;
  const uint64_t size = symbol.end - symbol.start;
  const auto* const kind = std::ranges::find_if(kinds, [&](const Trampoline& each) {
    return size == each.size || size == each.size + endbr64_size;
  });
  return kind != kinds.end() && symbol.name.starts_with("py::") ? kind : nullptr;
}

// The kind of all the code that is listed; null if there is other code too.
const Trampoline* only_python_trampolines(const Binary& binary) {
  if (const JitDump* dump = binary.jit_dump()) {
    const bool are_all = !dump->code().empty() &&
                         std::ranges::all_of(dump->code(), python_trampoline, &JitCode::symbol);
    return are_all ? python_trampoline(dump->code().front().symbol) : nullptr;
  }
  const auto listed = binary.symbols().symbols();
  return !listed.empty() && std::ranges::all_of(listed, python_trampoline)
             ? python_trampoline(listed.front())
             : nullptr;
}

std::optional<CfiRow> python_trampoline_rules(const Binary& binary, uint64_t address,
                                              uint32_t generation) {
  // A program that still runs has made more of them since its map was read. Nearly all their
  // addresses in stacks are those of the call.
  const Symbol* symbol = binary.symbol_at(address, generation);
  const Trampoline* kind =
      symbol != nullptr ? python_trampoline(*symbol) : only_python_trampolines(binary);
  if (kind == nullptr) return std::nullopt;
  if (symbol != nullptr) {
    const uint64_t to_end = symbol->end - address;
    if (to_end == 1 || to_end > kind->size - kind->first_instruction_size)
      return x86_rules_with_frame(0);
  }
  CfiRow rules = x86_rules_with_frame(8);
  if (kind->saves_frame_pointer) rules.save_at(x86_64_arch.frame_pointer, -16);
  return rules;
}

}  // namespace

std::optional<CfiRow> jit_rules(const Binary& binary, const Arch& arch, uint64_t address,
                                uint32_t generation) {
  const JitDump* dump = binary.jit_dump();
  const JitCode* code = dump != nullptr ? dump->find(address, generation) : nullptr;
  if (code != nullptr && !code->unwind_rules.empty() && dump->machine() == arch.elf_machine) {
    return jit_dump_rules(binary, *code, address);
  }
  return arch.elf_machine == EM_X86_64 ? python_trampoline_rules(binary, address, generation)
                                       : std::nullopt;
}

bool has_go_rules(const Binary& binary, const Arch& arch, uint64_t link_address) {
  const GoTable* table = arch.elf_machine == EM_X86_64 ? binary.go_table() : nullptr;
  return table != nullptr && table->function_at(link_address);
}

std::optional<CfiRow> go_rules(const Binary& binary, uint64_t link_address) {
  const auto frame = binary.go_table()->stack_frame_at(link_address);
  if (!frame) return std::nullopt;
  CfiRow rules = x86_rules_with_frame(frame->size);
  if (frame->is_outermost) rules.registers[rules.return_register] = {RegisterRule::Kind::undefined};
  // A frame begins with the caller's frame pointer.
  if (frame->size > 0) rules.save_at(x86_64_arch.frame_pointer, -16);
  return rules;
}

}  // namespace proflens
