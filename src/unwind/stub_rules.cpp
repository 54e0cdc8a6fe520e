#include <elf.h>

#include <algorithm>

#include "unwind/cfi_program.h"
#include "unwind/machine_state.h"

namespace proflens {
namespace {

using namespace std::string_view_literals;

const ElfSection* plt_section_at(const ElfFile& program, uint64_t address) {
  for (const ElfSection& section : program.sections()) {
    const bool is_plt = section.name.starts_with(".plt") || section.name == ".iplt";
    if (is_plt && address - section.address < section.bytes.size()) return &section;
  }
  return nullptr;
}

CfiRow rules_on_stack_pointer(const Arch& arch, int64_t frame_size) {
  CfiRow rules;
  rules.cfa_register = arch.stack_pointer;
  rules.cfa_offset = frame_size;
  rules.return_register = arch.return_address;
  return rules;
}

// Linkers lay out stubs differently, so this counts the pushes that ran since the stub's start.
CfiRow x86_plt_rules(const ElfSection& plt, uint64_t offset) {
  struct Instruction {
    std::string_view start;
    size_t size;
    bool pushes;
  };
  constexpr std::string_view push_from_memory = "\xff\x35";
  constexpr std::array<Instruction, 5> before_the_jump = {{
      {"\xf3\x0f\x1e\xfa", 4, false},  // endbr64
      {"\xff\x25", 6, false},          // the jump through the GOT, which leads on at first
      {"\x41\x53", 2, true},
      {"\x68", 5, true},
      {push_from_memory, 6, true},
  }};
  const uint64_t start = offset & ~uint64_t{15};
  // The stub that jumped to such a header has pushed its index.
  int64_t words = start == 0 && plt.bytes.starts_with(push_from_memory) ? 2 : 1;
  for (uint64_t at = start; at < offset;) {
    const auto* const known = std::ranges::find_if(before_the_jump, [&](const Instruction& each) {
      return plt.bytes.substr(at).starts_with(each.start);
    });
    if (known == before_the_jump.end()) break;
    words += known->pushes ? 1 : 0;
    at += known->size;
  }
  CfiRow rules = rules_on_stack_pointer(x86_64_arch, 8 * words);
  rules.save_at(rules.return_register, -8);
  return rules;
}

CfiRow aarch64_plt_rules(const ElfSection& plt, uint64_t offset) {
  constexpr std::string_view push_pair = "\xf0\x7b\xbf\xa9";  // stp x16, x30, [sp, #-16]!
  constexpr uint64_t header_size = 32;
  const bool pushed =
      offset < header_size && plt.bytes.substr(0, offset).find(push_pair) != std::string_view::npos;
  return rules_on_stack_pointer(aarch64_arch, pushed ? 16 : 0);
}

// Whether the address is in that code, or just before it as a return address less one is.
bool is_in_trampoline(const ElfFile& program, uint64_t address, std::string_view code) {
  for (uint64_t into = 0; into <= code.size(); ++into) {
    if (program.bytes_at(address + 1 - into, code.size()) == code) return true;
  }
  return false;
}

// The offsets are those of the kernel's struct rt_sigframe.
std::optional<CfiRow> x86_signal_rules(const ElfFile& program, uint64_t address) {
  constexpr auto rt_sigreturn = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"sv;
  constexpr std::array<unsigned, 17> saved = {8, 9, 10, 11, 12, 13, 14, 15, 5,
                                              4, 6, 3,  1,  0,  2,  7,  16};
  if (!is_in_trampoline(program, address, rt_sigreturn)) return std::nullopt;
  CfiRow rules = rules_on_stack_pointer(x86_64_arch, 40);
  for (unsigned slot = 0; slot < saved.size(); ++slot) rules.save_at(saved[slot], 8 * slot);
  rules.is_signal_frame = true;
  return rules;
}

std::optional<CfiRow> aarch64_signal_rules(const ElfFile& program, uint64_t address) {
  constexpr auto rt_sigreturn = "\x68\x11\x80\xd2\x01\x00\x00\xd4"sv;
  if (!is_in_trampoline(program, address, rt_sigreturn)) return std::nullopt;
  CfiRow rules = rules_on_stack_pointer(aarch64_arch, 312);
  rules.return_register = aarch64_arch.program_counter;
  for (unsigned slot = 0; slot <= rules.return_register; ++slot) rules.save_at(slot, 8 * slot);
  rules.is_signal_frame = true;
  return rules;
}

}  // namespace

std::optional<CfiRow> stub_rules(const ElfFile& program, uint64_t link_address) {
  const bool is_x86 = program.machine() == EM_X86_64;
  if (const ElfSection* plt = plt_section_at(program, link_address)) {
    const uint64_t offset = link_address - plt->address;
    return is_x86 ? x86_plt_rules(*plt, offset) : aarch64_plt_rules(*plt, offset);
  }
  return is_x86 ? x86_signal_rules(program, link_address)
                : aarch64_signal_rules(program, link_address);
}

}  // namespace proflens
