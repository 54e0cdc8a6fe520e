#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dwarf/source_point.h"
#include "elf/debug_sections.h"

namespace proflens {

// One compile unit's line table, DWARF 2 to 5. Throws where it is damaged.
class LineTable {
 public:
  // Paths are stored in `memory`.
  LineTable(const DebugSections& sections, uint64_t offset, std::string_view unit_folder,
            Arena& memory);

  // The full path; empty if there is no such file.
  std::string_view file(uint64_t index);
  // Sets file and line of the points of rising `addresses`. Sequences that start below
  // `lowest_code` describe functions that the linker dropped.
  void resolve(std::span<const uint64_t> addresses, uint64_t lowest_code,
               std::span<SourcePoint> points);

 private:
  struct Entry {
    std::string_view name;
    uint64_t folder = 0;
    std::string_view path;  // once it was asked for
  };
  struct Registers {
    uint64_t address = 0;
    uint64_t file = 1;
    uint64_t line = 1;
    uint64_t discriminator = 0;
  };
  enum class Step : uint8_t { nothing, row, last_row };

  void read_old_entries(Cursor& header, std::string_view unit_folder);
  std::vector<Entry> read_entries(Cursor& header) const;
  Step step(Cursor& program, Registers& registers);
  Step rare_step(uint8_t opcode, Cursor& program, Registers& registers);

  const DebugSections& sections_;
  Arena& memory_;
  std::string_view unit_folder_;
  Cursor program_;
  bool wide_ = false;  // 64-bit DWARF
  uint8_t instruction_size_ = 1;
  int8_t line_base_ = 0;
  uint8_t line_range_ = 1;
  uint8_t opcode_base_ = 1;
  std::string_view operand_counts_;
  std::vector<Entry> folders_;
  std::vector<Entry> files_;
};

}  // namespace proflens
