// The files that a profile leads to: programs, their debug data, and lists of symbols.
#include <elf.h>

#include <algorithm>

#include "dwarf/debug_info.h"
#include "elf/demangle.h"
#include "elf/elf_file.h"
#include "elf/symbol_list.h"
#include "symbolize/binary.h"
#include "symbolize/binary_store.h"
#include "symbolize/program_text.h"
#include "target.h"
#include "unwind/cfi_program.h"
#include "unwind/unwinder.h"
#include "views/annotate/function_code.h"

namespace proflens::fuzz {
namespace {

constexpr size_t max_symbols = 12;

template <class T>
std::span<const T> first_few(std::span<const T> items) {
  return items.first(std::min(items.size(), max_symbols));
}

// Rising addresses at the start of each section of code.
std::vector<uint64_t> code_addresses(const ElfFile& file, uint64_t step) {
  std::vector<uint64_t> addresses;
  for (const ElfSection& section : file.sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0 || addresses.size() > 256) continue;
    for (uint64_t at = 0; at < std::min(section.size, 64 * step); at += step) {
      addresses.push_back(section.address + at);
    }
  }
  std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  return addresses;
}

// Symbols, PLT stubs, instructions, line tables, inlined calls and split DWARF.
void fuzz_elf(const Case& input) {
  const std::shared_ptr<const ElfFile> file =
      ElfFile::from_bytes(std::string(input.bytes), input.path);
  if (!file) return;
  Diagnostics diagnostics;
  const BinaryStore store({.roots = {input.folder}}, diagnostics);
  const Binary binary({.path = input.path},
                      {.program = file,
                       .debug = mini_debug_info(*file, diagnostics),
                       .debug_files = &store.debug_files()},
                      diagnostics);
  const std::vector<uint64_t> addresses = code_addresses(*file, 5);
  for (const uint64_t address : addresses) binary.symbol_at(address);
  if (const DebugInfo* info = binary.debug_info()) {
    const SourcePoints found = info->locate(addresses, SourceDetail::scopes_and_lines, 1);
    for (const SourcePoint& point : found.points) {
      for (const SourceScope* scope = point.scope; scope != nullptr; scope = scope->caller) {
        demangle(scope->name, false);
      }
    }
  }
  for (const Symbol& symbol : first_few(binary.symbols().symbols())) {
    demangle(symbol.name, true);
    if (input.bytes.size() % 4 == 0) function_code(binary, symbol, 0, {});
  }
  read_binary_text(input.path);
}

// Call frame tables. What is no ELF file is a DWARF expression, since tables seldom hold one.
void fuzz_cfi(const Case& input) {
  constexpr uint64_t stack_address = 0x7000;
  const std::shared_ptr<const ElfFile> file =
      ElfFile::from_bytes(std::string(input.bytes), input.path);
  const std::vector<uint64_t> addresses = file ? code_addresses(*file, 7) : std::vector<uint64_t>{};
  std::vector<uint64_t> words(64, stack_address + 64);
  for (size_t at = 1; at < std::min(words.size(), addresses.size()); at += 2) {
    words[at] = addresses[at];
  }
  const StackDump stack{stack_address, {reinterpret_cast<char*>(words.data()), 8 * words.size()}};
  Registers registers;
  for (unsigned number = 0; number < 33; ++number) registers.set(number, stack_address + 16);
  if (!file) {
    evaluate_expression(input.bytes, registers, stack, stack_address);
    return;
  }
  Diagnostics diagnostics;
  const Binary binary({.path = input.path}, {.program = file}, diagnostics);
  const Arch& arch = file->machine() == EM_AARCH64 ? aarch64_arch : x86_64_arch;
  UnwindTables tables(arch, diagnostics);
  Unwinder unwinder(tables);
  const CodeMap code{1, [&](uint64_t at) { return CodePlace{CodePlace::Kind::file, &binary, at}; }};
  for (const uint64_t address : addresses) {
    registers.set(arch.program_counter, address);
    unwinder.unwind(registers, stack, code);
  }
}

// Go's table of functions, and the bounds of functions in .eh_frame.
void fuzz_stripped(const Case& input) {
  const std::shared_ptr<const ElfFile> file =
      ElfFile::from_bytes(std::string(input.bytes), input.path);
  if (!file) return;
  Diagnostics diagnostics;
  const Binary binary({.path = input.path}, {.program = file}, diagnostics);
  std::vector<uint64_t> addresses = code_addresses(*file, 3);
  if (addresses.empty() && !file->segments().empty())
    addresses = {file->segments()[0].address + 256};
  for (const uint64_t address : addresses) {
    binary.symbol_at(address);
    binary.unnamed_function_at(address);
    if (has_go_rules(binary, x86_64_arch, address)) go_rules(binary, address);
  }
  binary.locate(addresses, SourceDetail::scopes_and_lines, 1);
}

void fuzz_kernel_module(const Case& input) {
  const std::shared_ptr<const ElfFile> file = ElfFile::open_compressed(input.path);
  Diagnostics diagnostics;
  const Binary binary({.kind = ModuleKind::kernel_module}, {.program = file}, diagnostics);
  for (const Symbol& symbol : first_few(binary.symbols().symbols()))
    function_code(binary, symbol, 0, {});
}

void fuzz_aout(const Case& input) {
  const ProgramText text = read_binary_text(input.path);
  if (!text.aout) return;
  for (const TextSymbol& symbol : first_few(std::span(text.symbols))) {
    text.aout->locate(std::vector{symbol.start, symbol.start | 7});
    std::string(text.aout->bytes_at(symbol.start, symbol.end - symbol.start)).clear();
  }
}

void fuzz_jitdump(const Case& input) {
  if (!is_jit_dump(input.bytes)) return;
  Diagnostics diagnostics;
  const Binary binary({.kind = ModuleKind::jit},
                      {.symbol_list = input.path, .packed_symbol_list = input.bytes}, diagnostics);
  const JitDump& dump = *binary.jit_dump();
  UnwindTables tables(x86_64_arch, diagnostics);
  for (const JitCode& code : first_few(dump.code())) {
    const uint64_t start = code.symbol.start;
    dump.find(start, 0);
    dump.find(start, dump.generation_at(start, code.time));
    dump.locate(code, std::vector{start, start | 7});
    tables.step_at(binary, start | 7, dump.generation_at(start, code.time));
    demangle(code.symbol.name);
  }
}

// JIT maps, kallsyms and nm's text.
void fuzz_symbol_list(const Case& input) {
  const auto look_up = [](const SymbolTable& table) {
    for (const Symbol& symbol : first_few(table.symbols())) table.find(symbol.end - 1);
  };
  look_up(SymbolTable::newest_wins(read_jit_map(input.bytes).symbols));
  if (input.bytes.size() % 2 == 0) {
    open_program_text({.map = input.path}, "", "").function_at(0x1010);
  } else {
    look_up(
        SymbolTable(kallsyms_symbols(input.bytes, input.bytes.size() % 4 == 1 ? "" : "[m]", "")));
  }
}

}  // namespace

Targets binary_targets() {
  return {{"aout", fuzz_aout},
          {"cfi", fuzz_cfi},
          {"elf", fuzz_elf},
          {"jitdump", fuzz_jitdump},
          {"kernel-module", fuzz_kernel_module},
          {"stripped", fuzz_stripped},
          {"symbol-list", fuzz_symbol_list}};
}

}  // namespace proflens::fuzz
