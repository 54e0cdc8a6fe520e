// A Go program's runtime must be able to print a stack, so even `-ldflags='-s -w'` leaves its
// table of functions in place. Most of that table is sequences that give a value for each
// instruction of a function, as pairs of a change and a distance:
//
//   line of main.hot     (+22, 4 bytes) (-8, 3 bytes) (+9, 6 bytes)      so 21, 13, 22
//
// Other sequences give the file, the size of the frame, and the inlined call.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "dwarf/debug_info.h"
#include "elf/elf_file.h"
#include "elf/symbol_table.h"

namespace proflens {

// The .gopclntab of Go 1.18 and later. Only the functions that are asked for are read. Thread-safe.
// What is damaged gives one warning and no answer.
class GoTable {
 public:
  struct StackFrame {
    int32_t size = 0;  // what the function has pushed so far
    bool is_outermost = false;
  };

  // Null if the program has no such table.
  static std::unique_ptr<GoTable> find_in(const ElfFile& program, Diagnostics& diagnostics);

  // All addresses are link-time ones.
  std::optional<Symbol> function_at(uint64_t address) const;
  // One point for each of `addresses`, which must rise.
  SourcePoints locate(std::span<const uint64_t> addresses, SourceDetail detail,
                      unsigned jobs) const;
  // Nothing in a function that switches stacks.
  std::optional<StackFrame> stack_frame_at(uint64_t address) const;

 private:
  struct Function;
  class PcValues;
  class FunctionSources;

  GoTable(const ElfFile& program, Diagnostics& diagnostics);
  void read_header(const ElfSection& table);
  Cursor cursor_at(uint64_t position) const;
  std::optional<Function> read_function(uint64_t address) const;
  void locate_part(std::span<const uint64_t> addresses, SourceDetail detail,
                   std::span<SourcePoint> points, Arena& memory) const;
  std::string_view name_at(uint32_t offset) const;
  uint64_t function_data_address() const;
  void warn_of_damage(const Error& error) const;

  const ElfFile& program_;
  Diagnostics& diagnostics_;
  std::string label_;  // for errors
  std::string_view bytes_;
  uint64_t address_ = 0;
  bool has_start_lines_ = false;  // the layout since Go 1.20
  uint8_t instruction_size_ = 1;
  uint64_t text_start_ = 0;
  // Where its parts begin.
  uint64_t names_ = 0;
  uint64_t unit_files_ = 0;
  uint64_t file_names_ = 0;
  uint64_t pc_values_ = 0;
  uint64_t functions_ = 0;
  std::string_view index_;  // each function's start and record, and then the last one's end
  mutable std::once_flag function_data_once_;
  mutable uint64_t function_data_ = 0;
  mutable std::atomic<bool> has_warned_ = false;
};

}  // namespace proflens
