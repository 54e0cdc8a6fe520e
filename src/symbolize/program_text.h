#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "debug_files/search_paths.h"
#include "elf/elf_file.h"
#include "model/module.h"
#include "symbolize/plan9_aout.h"

namespace proflens {

struct TextSymbol {
  uint64_t start = 0;
  uint64_t end = 0;  // exclusive; equal to `start` for an alias and for the mark of the text's end
  std::string_view name;
  char type = 'T';  // as nm prints it

  bool is_code() const { return type == 'T' || type == 't' || type == 'W' || type == 'w'; }
};

// A program as the histogram tools see it: each function reaches to the next symbol, and of
// several names at one address the last has all the bytes.
struct ProgramText {
  std::string path;                 // of the file that the symbols came from
  std::vector<TextSymbol> symbols;  // by rising start; never empty
  // Where the text segment starts, rounded down to a page.
  uint64_t base = 0;
  // Where the code ends: at `etext`, or where the binary says. A map may not tell.
  std::optional<uint64_t> end;
  // Read-only data may follow the code in its segment. 0 for a map alone.
  uint64_t segment_end = 0;
  bool is_64_bit = false;

  // At most one of these; none for a map alone.
  std::shared_ptr<const ElfFile> elf;
  std::shared_ptr<const Plan9Aout> aout;
  Arena names;

  Module module(ModuleKind kind) const;
  // Null between and outside the functions.
  const TextSymbol* function_at(uint64_t address) const;
  std::optional<std::endian> byte_order() const;
  // Null unless a binary tells the processor, and Plan 9 runs on it.
  const Plan9Machine* plan9_machine() const;
  // These addresses less those of `image`, which differ once a kernel is moved at boot. Throws if
  // the image is of another build.
  uint64_t relocation_from(const ElfFile& image) const;
  // Drops all but code and the mark of its end, and lets each function reach to the next.
  void keep_functions();
};

// Every symbol of a System.map, kallsyms or nm listing, but for those of kernel modules.
ProgramText read_symbol_map(const std::string& path);
// The functions of an ELF file or a Plan 9 a.out.
ProgramText read_binary_text(const std::string& path);
// The functions of --map, or else of --binary. `data_file` is what they are needed for.
ProgramText open_program_text(const SearchPaths& paths, std::string_view data_file,
                              std::string_view format);

}  // namespace proflens
