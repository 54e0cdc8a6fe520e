#pragma once

#include <vector>

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace proflens {

bool has_symtab(const ElfFile& file);

// The code and data symbols of the table of one type, SHT_SYMTAB or SHT_DYNSYM, in file order.
// Their addresses are link-time ones; in a kernel module, offsets into .text.
std::vector<Symbol> elf_symbols(const ElfFile& file, uint32_t table_type);

}  // namespace proflens
