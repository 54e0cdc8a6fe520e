// The program is run once, and rows are matched with the wanted addresses as they come. libdw's
// reader stores and sorts all rows, which takes most of the time of a report by lines, and its sort
// mixes the rows of functions that the linker dropped (now at address 0) with those of real code.
#include "dwarf/line_table.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/leb128.h"

namespace proflens {
namespace {

std::string joined_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

}  // namespace

LineTable::LineTable(const DebugSections& sections, uint64_t offset, std::string_view unit_folder,
                     Arena& memory)
    : sections_(sections),
      memory_(memory),
      unit_folder_(unit_folder),
      program_(sections.cursor("line", offset)) {
  const DwarfUnit table = take_dwarf_unit(program_);
  program_ = table.body;
  wide_ = table.is_dwarf64;
  const uint16_t version = program_.u16();
  if (version < 2 || version > 5) throw program_.error(fmt::format("unknown version {}", version));
  if (version >= 5) program_.skip(2);  // the sizes of addresses and segment selectors
  Cursor header = program_.part(wide_ ? program_.u64() : program_.u32());
  instruction_size_ = header.u8();
  header.skip(version >= 4 ? 2 : 1);  // operations in an instruction; the default of is_stmt
  line_base_ = static_cast<int8_t>(header.u8());
  line_range_ = header.u8();
  opcode_base_ = header.u8();
  if (line_range_ == 0 || opcode_base_ == 0) throw header.error("a line range or opcode base of 0");
  operand_counts_ = header.take(opcode_base_ - 1);
  if (version >= 5) {
    folders_ = read_entries(header);
    files_ = read_entries(header);
  } else {
    read_old_entries(header, unit_folder);
  }
}

void LineTable::read_old_entries(Cursor& header, std::string_view unit_folder) {
  folders_.push_back({unit_folder});
  for (auto name = header.c_string(); !name.empty(); name = header.c_string()) {
    folders_.push_back({name});
  }
  files_.emplace_back();
  for (auto name = header.c_string(); !name.empty(); name = header.c_string()) {
    files_.push_back({name, read_uleb(header)});
    read_uleb(header);  // time
    read_uleb(header);  // size
  }
}

std::vector<LineTable::Entry> LineTable::read_entries(Cursor& header) const {
  std::vector<std::pair<uint64_t, uint64_t>> fields(header.u8());
  for (auto& [content, form] : fields) {
    content = read_uleb(header);
    form = read_uleb(header);
  }
  const uint64_t count = read_uleb(header);
  if (count > header.remaining()) throw header.error("more files than the table has room for");
  std::vector<Entry> entries(count);
  const auto string_in = [&](std::string_view section) {
    return sections_.cursor(section, wide_ ? header.u64() : header.u32()).c_string();
  };
  for (Entry& entry : entries) {
    for (const auto& [content, form] : fields) {
      std::string_view text;
      uint64_t number = 0;
      switch (form) {
        case DW_FORM_string: text = header.c_string(); break;
        case DW_FORM_line_strp: text = string_in("line_str"); break;
        case DW_FORM_strp: text = string_in("str"); break;
        case DW_FORM_udata: number = read_uleb(header); break;
        case DW_FORM_data1: number = header.u8(); break;
        case DW_FORM_data2: number = header.u16(); break;
        case DW_FORM_data4: number = header.u32(); break;
        case DW_FORM_data8: number = header.u64(); break;
        case DW_FORM_data16: header.skip(16); break;
        case DW_FORM_block: header.skip(read_uleb(header)); break;
        default: throw header.error(fmt::format("unknown form {:#x} in the list of files", form));
      }
      if (content == DW_LNCT_path) entry.name = text;
      if (content == DW_LNCT_directory_index) entry.folder = number;
    }
  }
  return entries;
}

std::string_view LineTable::file(uint64_t index) {
  if (index >= files_.size()) return {};
  Entry& entry = files_[index];
  if (entry.path.empty() && !entry.name.empty()) {
    const std::string_view folder =
        entry.folder < folders_.size() ? folders_[entry.folder].name : "";
    std::string path = joined_path(folder, entry.name);
    // Folder 0 is the unit's own.
    if (entry.folder != 0 || folder.empty()) path = joined_path(unit_folder_, path);
    entry.path = {memory_.copy<char>(path).data(), path.size()};
  }
  return entry.path;
}

inline LineTable::Step LineTable::step(Cursor& program, Registers& registers) {
  const uint8_t opcode = program.u8();
  if (opcode >= opcode_base_) {
    const auto special = static_cast<uint8_t>(opcode - opcode_base_);
    registers.address += uint64_t{instruction_size_} * (special / line_range_);
    registers.line += line_base_ + (special % line_range_);
    return Step::row;
  }
  switch (opcode) {
    case DW_LNS_copy: return Step::row;
    case DW_LNS_advance_pc: registers.address += instruction_size_ * read_uleb(program); break;
    case DW_LNS_advance_line: registers.line += read_sleb(program); break;
    case DW_LNS_set_file: registers.file = read_uleb(program); break;
    case DW_LNS_set_column: read_uleb(program); break;
    case DW_LNS_negate_stmt: break;
    default: return rare_step(opcode, program, registers);
  }
  return Step::nothing;
}

LineTable::Step LineTable::rare_step(uint8_t opcode, Cursor& program, Registers& registers) {
  if (opcode == DW_LNS_const_add_pc) {
    registers.address += uint64_t{instruction_size_} * ((255 - opcode_base_) / line_range_);
  } else if (opcode == DW_LNS_fixed_advance_pc) {
    registers.address += program.u16();
  } else if (opcode != 0) {
    for (auto left = static_cast<uint8_t>(operand_counts_[opcode - 1]); left > 0; --left) {
      read_uleb(program);
    }
  } else if (Cursor extended = program.part(read_uleb(program)); !extended.at_end()) {
    const uint8_t kind = extended.u8();
    if (kind == DW_LNE_end_sequence) return Step::last_row;
    if (kind == DW_LNE_set_discriminator) registers.discriminator = read_uleb(extended);
    if (kind == DW_LNE_define_file) {  // as `perf inject --jit` names all its files
      const std::string_view name = extended.c_string();
      files_.push_back({name, read_uleb(extended)});
    }
    if (kind == DW_LNE_set_address) {
      registers.address = extended.remaining() == 4 ? extended.u32() : extended.u64();
    }
  }
  return Step::nothing;
}

void LineTable::resolve(std::span<const uint64_t> addresses, uint64_t lowest_code,
                        std::span<SourcePoint> points) {
  Cursor program = program_;
  Registers registers;
  Registers row;
  bool in_sequence = false;
  bool dropped = false;
  size_t next = 0;  // the first address that is not below `row`
  while (!program.at_end()) {
    const Step taken = step(program, registers);
    if (taken == Step::nothing) continue;
    // `perf inject` turns the damaged records of node 20 into such rows, between the good ones.
    const bool is_astray = in_sequence && taken == Step::row && registers.address > row.address &&
                           registers.address - row.address > UINT32_MAX;
    if (is_astray) continue;
    if (!in_sequence) dropped = registers.address < lowest_code;
    if (!in_sequence || registers.address < row.address) {
      next = dropped ? addresses.size()
                     : std::ranges::lower_bound(addresses, registers.address) - addresses.begin();
    }
    for (; next < addresses.size() && addresses[next] < registers.address; ++next) {
      if (!points[next].file.empty()) continue;
      points[next].file = file(row.file);
      points[next].line = static_cast<uint32_t>(row.line);
      points[next].discriminator = static_cast<uint32_t>(row.discriminator);
    }
    row = registers;
    registers.discriminator = 0;
    in_sequence = taken == Step::row;
    if (!in_sequence) registers = {};
  }
}

}  // namespace proflens
