#pragma once

#include <memory>

#include "base/diagnostics.h"
#include "binary/elf_file.h"

namespace proflens {

// The file of symbols that Fedora and Android compress into .gnu_debugdata; null if there is none.
std::unique_ptr<ElfFile> mini_debug_info(const ElfFile& program, Diagnostics& diagnostics);

}  // namespace proflens
