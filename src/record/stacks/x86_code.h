// What a few bytes of x86-64 code tell, where the unwind rules do not.
#pragma once

#include <optional>

#include "elf/elf_file.h"
#include "elf/symbol_table.h"
#include "unwind/unwind_tables.h"

namespace proflens {

// How far above its stack pointer a function has its frame pointer, by its rule and its first
// bytes.
uint64_t frame_pointer_distance(const UnwindRule& rule, std::string_view prologue);

// These take link-time addresses, and do not know where instructions begin.
std::optional<uint64_t> x86_call_target(const ElfFile& file, uint64_t return_address);
bool x86_jumps_to(const ElfFile& file, const Symbol& function, uint64_t target);

}  // namespace proflens
