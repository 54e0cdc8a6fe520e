#pragma once

#include <vector>

#include "base/arena.h"
#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace proflens {

// A symbol "name@plt" for each PLT stub. The names are stored in `names`.
std::vector<Symbol> plt_symbols(const ElfFile& file, Arena& names);

}  // namespace proflens
