// A sample has a run-time address, and a binary's symbols, lines and CFI have link-time addresses.
// The offset in the file connects them:
//
//   sample     0x7f0000001234
//   mapping    starts at 0x7f0000001000, from file offset 0x26000     so offset 0x26234
//   segment    has file offset 0x26000 at address 0x27000             so link address 0x27234
//
// The kernel is moved as a whole instead, by as much as a known symbol such as _text has moved.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "dwarf/debug_info.h"
#include "elf/elf_file.h"
#include "elf/symbol_table.h"
#include "io/file.h"
#include "model/module.h"
#include "symbolize/jit_dump.h"
#include "symbolize/stripped_code.h"

namespace proflens {

class DebugFileFinder;
class KernelLists;
class Plan9Aout;
struct ProgramText;

// The files found for one module. Any of them may be missing.
struct BinaryFiles {
  std::shared_ptr<const ElfFile> program;  // has the code and the unwind tables
  std::shared_ptr<const ElfFile> debug;    // a separate debug file
  std::string symbol_list;  // the path of kallsyms, a System.map, a JIT map or a jitdump
  SymbolStatus why_missing = SymbolStatus::missing;
  std::optional<std::string_view> packed_symbol_list;  // its content, when that is in a bundle
  const DebugFileFinder* debug_files = nullptr;
  KernelLists* kernel_lists = nullptr;
  std::shared_ptr<const ProgramText> text;  // a histogram's functions, in place of all others
  bool may_download = true;                 // if downloads are allowed at all
};

// What is known of one module. Thread-safe; symbols are read at their first use.
class Binary {
 public:
  Binary(Module module, BinaryFiles files, Diagnostics& diagnostics);
  ~Binary();

  const Module& module() const { return module_; }
  const BinaryFiles& files() const { return files_; }
  // All but those of a jitdump file and of a stripped Go program, which only symbol_at() knows.
  const SymbolTable& symbols() const { return loaded().table; }
  SymbolStatus status() const { return loaded().status; }
  // The file that the symbols came from.
  const std::string& symbol_file() const { return loaded().file; }
  // A run-time address as the binary's own symbols, lines and code know it.
  std::optional<uint64_t> link_address(const Mapping& mapping, uint64_t address) const;
  // At a link-time address. Only JIT code has generations.
  const Symbol* symbol_at(uint64_t address, uint32_t generation = 0) const;
  // For an address that has no symbol: its function, if the unwind rules tell its bounds.
  const Symbol* unnamed_function_at(uint64_t address) const;
  // The content of files().symbol_list.
  std::string_view symbol_list() const { return loaded().list; }
  // Null unless the symbols come from a jitdump file, in which case symbols() is empty.
  const JitDump* jit_dump() const { return loaded().jit_dump.get(); }
  // Whether link_address() gives the addresses of files().program and of the DWARF.
  bool addresses_fit_image() const;
  // Null unless the program is a Plan 9 a.out, which then has the code and the lines.
  const Plan9Aout* aout() const;
  // Null if there is no DWARF to be found.
  const DebugInfo* debug_info() const;
  // Null unless it is a Go program.
  const GoTable* go_table() const;
  // Whether locate() has anything to go by.
  bool has_source_points(SourceDetail detail) const;
  // One point for each of the link-time `addresses`, which must rise. Not for JIT code.
  SourcePoints locate(std::span<const uint64_t> addresses, SourceDetail detail,
                      unsigned jobs) const;

 private:
  struct Loaded {
    SymbolTable table;
    SymbolStatus status = SymbolStatus::missing;
    std::string file;
    std::string jit_text;
    std::string_view list;  // that, a kernel's or a part of a bundle; the names point into it
    std::unique_ptr<JitDump> jit_dump;
    Arena names;
    uint64_t relocation = 0;  // run-time less link-time addresses, in the kernel
    bool has_go_names = false;
    std::optional<uint64_t> module_base;  // where a list of symbols has a kernel module
    bool is_same_boot = true;             // as far as that list tells
  };
  const Loaded& loaded() const;
  std::string_view read_list(Loaded& loaded) const;
  void load_elf_symbols(Loaded& loaded) const;
  void load_program_text(Loaded& loaded) const;
  void load_kernel_list(Loaded& loaded) const;
  void load_jit_map(Loaded& loaded) const;
  void relocate_kernel(std::span<const Symbol> symbols, Loaded& loaded) const;

  Module module_;
  BinaryFiles files_;
  Diagnostics& diagnostics_;
  std::optional<StrippedCode> stripped_code_;  // of a program or library
  mutable std::once_flag load_once_;
  mutable Loaded loaded_;
  mutable std::once_flag debug_info_once_;
  mutable std::unique_ptr<DebugInfo> debug_info_;
};

}  // namespace proflens
