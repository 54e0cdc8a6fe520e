#pragma once

#include <span>

#include "dwarf/dwarf_handle.h"
#include "dwarf/line_table.h"
#include "dwarf/source_point.h"

namespace proflens {

// What a split unit's address ranges need from its skeleton.
struct SplitBase {
  uint64_t address = 0;
  std::string_view range_lists;  // DWARF 5 only
  std::endian order = std::endian::native;
};

struct ScopeQuery {
  const DwarfHandle& handle;
  std::span<const uint64_t> addresses;  // rising
  std::span<SourcePoint> points;        // one for each
  uint64_t lowest_code = 0;
  Arena& memory;
  LineTable* files = nullptr;        // without it, calls get no file
  const SplitBase* split = nullptr;  // for a unit of a .dwo or .dwp file
};

// Sets each point's scope. Throws where the unit is damaged, keeping what was found before.
void find_scopes(Dwarf_Die unit, const ScopeQuery& query);

}  // namespace proflens
