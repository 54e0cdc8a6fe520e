#pragma once

#include <vector>

#include "dwarf/dwarf_handle.h"

namespace proflens {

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
