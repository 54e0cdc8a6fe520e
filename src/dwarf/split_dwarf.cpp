// libdw would open .dwo files by itself, but not under --symfs or in a bundle, and it reads no
// .dwp. So a split unit gets a handle of its own, with its share of the skeleton's sections added.
#include "dwarf/split_dwarf.h"

#include <dwarf.h>
#include <fmt/core.h>

#include "base/text.h"

namespace proflens {
namespace {

std::string_view bytes_from(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

// The row of a unit in a package's index, from 1; 0 if it has none.
uint32_t package_row(Cursor& index, uint32_t slot_count, uint64_t id) {
  const std::string_view ids = index.take_array(slot_count, 8);
  const std::string_view rows = index.take_array(slot_count, 4);
  const uint64_t mask = slot_count - 1;
  uint64_t slot = id & mask;
  for (uint32_t tries = 0; tries < slot_count; ++tries) {
    const auto row = load<uint32_t>(&rows[4 * slot], index.order());
    if (row == 0 || load<uint64_t>(&ids[8 * slot], index.order()) == id) return row;
    slot = (slot + (((id >> 32) & mask) | 1)) & mask;
  }
  return 0;
}

// A package's sections, cut down to one unit's contributions.
std::optional<UnitSections> packaged_unit(const DebugSections& package, uint64_t id) {
  Cursor index = package.cursor("cu_index");
  const bool is_gnu = index.u32() == 2;
  const uint32_t column_count = index.u32();
  const uint32_t unit_count = index.u32();
  const uint32_t slot_count = index.u32();
  const uint32_t row = package_row(index, slot_count, id);
  if (row == 0) return std::nullopt;
  const uint64_t row_size = uint64_t{4} * column_count;
  Cursor columns = index.part(row_size);
  Cursor offsets = index.part(row_size * unit_count);
  Cursor sizes = index.part(row_size * unit_count);
  offsets.take_array(row - 1, row_size);
  sizes.take_array(row - 1, row_size);

  UnitSections sections(package);
  while (!columns.at_end()) {
    const uint32_t column = columns.u32();
    const uint32_t offset = offsets.u32();
    const uint32_t size = sizes.u32();
    std::string_view name;
    if (column == DW_SECT_INFO) name = "info";
    if (column == DW_SECT_ABBREV) name = "abbrev";
    if (column == DW_SECT_STR_OFFSETS) name = "str_offsets";
    if (column == DW_SECT_RNGLISTS && !is_gnu) name = "rnglists";
    if (!name.empty()) sections[name] = bytes_from(sections[name], offset).substr(0, size);
  }
  return sections;
}

}  // namespace

std::string_view split_file_name(Dwarf_Die& skeleton) {
  const std::string_view name = text_attribute(skeleton, DW_AT_dwo_name);
  return name.empty() ? text_attribute(skeleton, DW_AT_GNU_dwo_name) : name;
}

std::optional<SplitUnit> SplitDwarf::open(Dwarf_Die& skeleton, uint64_t id) {
  if (const DebugSections* units = package()) {
    if (const auto sections = packaged_unit(*units, id)) return join(skeleton, id, *sections);
  }
  const std::string name(split_file_name(skeleton));
  const std::string_view folder = text_attribute(skeleton, DW_AT_comp_dir);
  std::optional<SplitUnit> unit;
  debug_files_.find({.key = fmt::format("dwo {:016x}", id),
                     .paths = {name.starts_with('/') ? name : fmt::format("{}/{}", folder, name)},
                     .neighbours = {name, std::string(base_name(name))},
                     .module_path = module_.path,
                     .debug_path = main_.file().path()},
                    [&](const std::shared_ptr<const ElfFile>& file) {
                      unit = join(skeleton, id, UnitSections(keep(file)));
                      return unit.has_value();
                    });
  return unit;
}

const DebugSections* SplitDwarf::package() {
  std::call_once(package_sought_, [this] {
    const auto file = debug_files_.find(
        {.key = fmt::format("dwp {} {}", module_.build_id, module_.path),
         .paths = {"/usr/lib/debug" + module_.path + ".dwp"},
         .neighbours = {fmt::format("{}.dwp", base_name(module_.path)),
                        fmt::format("{}.dwp", base_name(main_.file().path()))},
         .module_path = module_.path,
         .debug_path = main_.file().path()},
        [](const auto& candidate) { return candidate->section(".debug_cu_index") != nullptr; });
    if (file) package_ = &keep(file);
  });
  return package_;
}

const DebugSections& SplitDwarf::keep(const std::shared_ptr<const ElfFile>& file) {
  const std::scoped_lock lock(mutex_);
  return files_.try_emplace(file.get(), file).first->second;
}

std::optional<SplitUnit> SplitDwarf::join(Dwarf_Die& skeleton, uint64_t id,
                                          UnitSections sections) const {
  if (sections["info"].empty()) return std::nullopt;
  const auto gnu_addresses = number_attribute(skeleton, DW_AT_GNU_addr_base);
  const auto addresses = number_attribute(skeleton, DW_AT_addr_base);
  sections["addr"] = bytes_from(main_["addr"], addresses.value_or(gnu_addresses.value_or(0)));
  const uint64_t gnu_ranges = number_attribute(skeleton, DW_AT_GNU_ranges_base).value_or(0);
  sections["ranges"] = bytes_from(main_["ranges"], gnu_ranges);

  SplitUnit unit{DwarfHandle(sections), {}, {0, sections["rnglists"], main_.file().byte_order()}};
  dwarf_lowpc(&skeleton, &unit.base.address);
  Dwarf_CU* next = nullptr;
  uint8_t type = 0;
  while (dwarf_get_units(unit.handle.get(), next, &next, nullptr, &type, &unit.die, nullptr) == 0) {
    uint64_t its_id = 0;
    dwarf_cu_info(next, nullptr, nullptr, nullptr, nullptr, &its_id, nullptr, nullptr);
    if (type == DW_UT_split_type || type == DW_UT_type) continue;
    if (number_attribute(unit.die, DW_AT_GNU_dwo_id).value_or(its_id) == id) return unit;
  }
  return std::nullopt;
}

}  // namespace proflens
