#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "elf/symbol_table.h"

// Symbols listed as text. Their names point into that text.
namespace proflens {

// Symbol::binding for one of nm's type letters.
char binding_of_type(char type);

// The lines "ADDRESS TYPE NAME [module]" of one module, or with an empty `module` of the kernel.
// Throws at a line that has another form.
std::vector<Symbol> kallsyms_symbols(std::string_view text, std::string_view module,
                                     std::string_view file);

// The address of one of the kernel's own symbols, without reading the whole list.
std::optional<uint64_t> kallsyms_address(std::string_view text, std::string_view name);

struct JitMap {
  std::vector<Symbol> symbols;
  size_t bad_lines = 0;  // a runtime that is killed or still running leaves some
};
// The lines "START SIZE NAME" of a perf-PID.map.
JitMap read_jit_map(std::string_view text);

}  // namespace proflens
