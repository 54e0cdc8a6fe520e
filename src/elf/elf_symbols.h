#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/arena.h"
#include "elf/elf_file.h"
#include "elf/symbol_table.h"

namespace proflens {

bool has_symtab(const ElfFile& file);

// The code and data symbols of the table of one type, SHT_SYMTAB or SHT_DYNSYM, in file order.
// Their addresses are link-time ones; a kernel module has only those of its code.
std::vector<Symbol> elf_symbols(const ElfFile& file, uint32_t table_type);

// From its address on, ARM code is 'a'rm, 't'humb or 'd'ata.
struct ArmMark {
  uint64_t address = 0;
  char kind = 'a';
};
// The marks from `start` to before `end`, by rising address.
std::vector<ArmMark> arm_marks(const ElfFile& file, uint64_t start, uint64_t end);

// The name of the symbol that an x86-64 relocation puts at an address, or else the address put
// there.
struct SlotContent {
  std::string_view name;
  uint64_t address = 0;
};
std::map<uint64_t, SlotContent> relocated_slots(const ElfFile& file,
                                                const std::set<uint64_t>& addresses);

// A symbol "name@plt" for each PLT stub. The names are stored in `names`.
std::vector<Symbol> plt_symbols(const ElfFile& file, Arena& names);

}  // namespace proflens
