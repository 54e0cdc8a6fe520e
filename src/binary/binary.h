#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "binary/elf_file.h"
#include "binary/symbol_table.h"
#include "model/module.h"

namespace proflens {

// The files found for one module. Any of them may be missing.
struct BinaryFiles {
  std::shared_ptr<const ElfFile> program;  // has the code and the unwind tables
  std::shared_ptr<const ElfFile> debug;    // a separate debug file
  std::string symbol_list;                 // the path of kallsyms, a System.map or a JIT map
  SymbolStatus why_missing = SymbolStatus::missing;
};

// What is known of one module. Thread-safe; symbols are read at their first use.
class Binary {
 public:
  Binary(Module module, BinaryFiles files, Diagnostics& diagnostics);

  const Module& module() const { return module_; }
  const BinaryFiles& files() const { return files_; }
  const SymbolTable& symbols() const { return loaded().table; }
  SymbolStatus status() const { return loaded().status; }
  // The file that the symbols came from.
  const std::string& symbol_file() const { return loaded().file; }
  // A run-time address as the binary's own symbols, lines and code know it.
  std::optional<uint64_t> link_address(const Mapping& mapping, uint64_t address) const;

 private:
  struct Loaded {
    SymbolTable table;
    SymbolStatus status = SymbolStatus::missing;
    std::string file;
    std::string text;  // a symbol list, which the names point into
    Arena names;
    uint64_t relocation = 0;  // run-time less link-time addresses, in the kernel
  };
  const Loaded& loaded() const;
  void load_elf_symbols(Loaded& loaded) const;
  void load_kernel_list(Loaded& loaded) const;
  void load_jit_map(Loaded& loaded) const;
  void relocate_kernel(std::span<const Symbol> symbols, Loaded& loaded) const;

  Module module_;
  BinaryFiles files_;
  Diagnostics& diagnostics_;
  mutable std::once_flag load_once_;
  mutable Loaded loaded_;
};

}  // namespace proflens
