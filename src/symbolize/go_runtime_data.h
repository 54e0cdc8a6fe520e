// What Go's linker leaves for the runtime, found without the symbols that point at it.
#pragma once

#include <cstdint>
#include <optional>

#include "elf/elf_file.h"

namespace proflens {

inline constexpr uint32_t go_1_18_magic = 0xfffffff0;
inline constexpr uint32_t go_1_20_magic = 0xfffffff1;

// .gopclntab. Where it has no section header, its bytes run on to the end of their segment.
std::optional<ElfSection> go_table_section(const ElfFile& program);

// The runtime's `moduledata`, which has the addresses that the table's offsets count from.
class GoRuntimeData {
 public:
  // It is known by its first two words, which point at the table and at its names, which begin
  // `names_offset` into it. Throws if there is none.
  GoRuntimeData(const ElfFile& program, const ElfSection& table, uint64_t names_offset);

  uint64_t text_start() const;
  // Where the functions' other data, such as their inlined calls, begins.
  uint64_t function_data(bool since_go_1_20) const;

 private:
  uint64_t word(size_t index) const;

  const ElfFile& program_;
  uint64_t table_start_;
  uint64_t table_end_;
  uint64_t address_ = 0;
};

}  // namespace proflens
