#pragma once

#include <elfutils/libdw.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "elf/debug_sections.h"

namespace proflens {

// The sections that describe functions: all that libdw gets to see.
struct UnitSections {
  static constexpr std::array<std::string_view, 8> names{
      "info", "abbrev", "str", "line_str", "str_offsets", "addr", "ranges", "rnglists"};

  explicit UnitSections(const DebugSections& sections);
  std::string_view& operator[](std::string_view name);

  const ElfFile* file;
  std::array<std::string_view, names.size()> bytes;
};

// libdw over sections that are already in memory. For one thread at a time, and cheap to make.
class DwarfHandle {
 public:
  // `supplement` holds what dwz moved out.
  explicit DwarfHandle(const UnitSections& sections, const UnitSections* supplement = nullptr);

  Dwarf* get() const { return dwarf_.get(); }
  std::string_view file_name() const { return file_name_; }
  // For libdw's last failure on this thread.
  Error error() const;

 private:
  std::string_view file_name_;
  std::vector<char> headers_;
  std::unique_ptr<DwarfHandle> supplement_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
};

// Both give an empty value when the entry itself lacks the attribute.
std::string_view text_attribute(Dwarf_Die& die, unsigned name);
std::optional<uint64_t> number_attribute(Dwarf_Die& die, unsigned name);

struct UnitRange {
  uint64_t start;
  uint64_t end;
  uint64_t unit;  // the offset of its first entry
};

struct UnitIndex {
  std::vector<UnitRange> ranges;  // in the order of the units
  bool damaged = false;           // so some units are left out
};

// Which compile units have code where. Ranges below `lowest_code` are left out.
UnitIndex index_units(const DwarfHandle& handle, const DebugSections& sections,
                      uint64_t lowest_code);

}  // namespace proflens
