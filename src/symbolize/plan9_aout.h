#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "dwarf/source_point.h"
#include "elf/symbol_table.h"

namespace proflens {

struct Plan9Machine {
  uint32_t magic;
  uint16_t elf_machine;    // EM_*
  std::endian byte_order;  // of the processor; an a.out's own fields are always big-endian
  uint32_t page_size;
  uint64_t kernel_base;  // what Plan 9's own tools assume
  uint32_t pc_quantum;   // the unit of the pc/line table
};

// Null for a processor that Plan 9 does not run on.
const Plan9Machine* plan9_machine_of_elf(uint16_t elf_machine);

// A Plan 9 or Inferno executable or kernel. Immutable, so threads may share it.
class Plan9Aout {
 public:
  // Also true for the retired processors, which the constructor refuses by name.
  static bool has_magic(std::string_view head);

  Plan9Aout(std::string bytes, std::string path);
  Plan9Aout(const Plan9Aout&) = delete;
  Plan9Aout& operator=(const Plan9Aout&) = delete;

  const std::string& path() const { return path_; }
  const Plan9Machine& machine() const { return *machine_; }
  bool is_64_bit() const;
  // By rising start, and in the table's order at one address. The table has no sizes: `end` is
  // `start`.
  std::span<const Symbol> text_symbols() const { return symbols_; }
  // That of the lowest text symbol: a kernel's header does not say.
  uint64_t text_start() const { return symbols_.front().start; }
  uint64_t text_end() const { return text_start() + text_.size(); }
  // Up to `size` bytes of the text.
  std::string_view bytes_at(uint64_t address, uint64_t size) const;
  // Empty where the tables do not tell.
  SourcePoint line_at(uint64_t address) const;
  SourcePoints locate(std::span<const uint64_t> addresses) const;

 private:
  // Opens a file at an absolute line or, with no path, closes the innermost open one.
  struct HistoryEntry {
    int64_t absolute_line = 0;
    std::string path;
    std::optional<int64_t> renumber;  // set by a #line directive
  };
  // The absolute line of the addresses after the previous step's, up to and including `last`.
  struct LineStep {
    uint64_t last;
    int64_t absolute_line;
  };

  void read_symbols(Cursor table);
  void add_history(char type, uint64_t value, std::string path);
  void read_line_steps(Cursor table);
  static SourcePoint place_line(std::span<const HistoryEntry> history, int64_t line);

  std::string bytes_;
  std::string path_;
  const Plan9Machine* machine_ = nullptr;
  std::string_view text_;
  std::vector<Symbol> symbols_;
  std::vector<std::vector<HistoryEntry>> histories_;  // one for each compilation
  std::map<uint64_t, size_t> history_of_symbol_;      // by address
  std::vector<LineStep> line_steps_;
};

}  // namespace proflens
