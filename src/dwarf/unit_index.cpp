// .debug_aranges spares reading the abbreviations and first entry of every unit. It may cover only
// some units, since clang does not write it, and so the others are asked for their own ranges.
#include <dwarf.h>

#include "base/hash.h"
#include "base/leb128.h"
#include "dwarf/dwarf_handle.h"

namespace proflens {
namespace {

using AddressRanges = std::vector<std::pair<uint64_t, uint64_t>>;

// By the offset of the unit's header.
HashMap<uint64_t, AddressRanges> listed_unit_ranges(const DebugSections& sections) {
  HashMap<uint64_t, AddressRanges> listed;
  if (sections["aranges"].empty()) return listed;
  for (Cursor lists = sections.cursor("aranges"); !lists.at_end();) {
    auto [list, wide] = take_dwarf_unit(lists);
    const uint16_t version = list.u16();
    AddressRanges& ranges = listed[wide ? list.u64() : list.u32()];
    const uint8_t address_size = list.u8();
    if (version != 2 || list.u8() != 0 || (address_size != 4 && address_size != 8)) {
      throw list.error("unknown layout");
    }
    // The pairs are aligned to their size, counted from the length field.
    list.skip((0 - (list.position() + (wide ? 12 : 4))) % (2 * size_t{address_size}));
    while (!list.at_end()) {
      const uint64_t start = address_size == 8 ? list.u64() : list.u32();
      ranges.emplace_back(start, start + (address_size == 8 ? list.u64() : list.u32()));
    }
  }
  return listed;
}

bool read_unit_ranges(const DwarfHandle& handle, uint64_t entry, AddressRanges& ranges) {
  Dwarf_Die die;
  if (dwarf_offdie(handle.get(), entry, &die) == nullptr || dwarf_tag(&die) == DW_TAG_invalid) {
    return false;
  }
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  ptrdiff_t next = 0;
  while ((next = dwarf_ranges(&die, next, &base, &start, &end)) > 0)
    ranges.emplace_back(start, end);
  return next == 0;
}

}  // namespace

UnitIndex index_units(const DwarfHandle& handle, const DebugSections& sections,
                      uint64_t lowest_code) {
  HashMap<uint64_t, AddressRanges> listed;
  try {
    listed = listed_unit_ranges(sections);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the units say the same, more slowly
  }
  UnitIndex index;
  const uint64_t size = sections["info"].size();
  for (Dwarf_Off header = 0, next = 0; header < size; header = next) {
    size_t header_size = 0;
    if (dwarf_nextcu(handle.get(), header, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
        next <= header || next > size) {
      index.damaged = true;
      break;
    }
    const uint64_t entry = header + header_size;
    const auto [ranges, is_unlisted] = listed.try_emplace(header);
    if (is_unlisted && !read_unit_ranges(handle, entry, ranges->second)) index.damaged = true;
    for (const auto& [start, end] : ranges->second) {
      if (start >= lowest_code && start < end) index.ranges.push_back({start, end, entry});
    }
    // The one unit of a file from `perf inject --jit` has a line table, and states no ranges.
    const bool is_only_unit = header == 0 && next == size;
    if (is_only_unit && ranges->second.empty())
      index.ranges.push_back({lowest_code, UINT64_MAX, entry});
  }
  return index;
}

}  // namespace proflens
