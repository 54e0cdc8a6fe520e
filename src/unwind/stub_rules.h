#pragma once

#include <optional>

#include "elf/elf_file.h"
#include "unwind/cfi_program.h"

namespace proflens {

// Rules for code that often has no CFI and is recognised by its instructions: PLT stubs, and the
// trampolines through which signal handlers return.
std::optional<CfiRow> stub_rules(const ElfFile& program, uint64_t link_address);

}  // namespace proflens
