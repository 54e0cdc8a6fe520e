#include "elf/cfi_section.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/leb128.h"

namespace proflens {
namespace {

constexpr size_t search_table_at = 12;

// Version 1 of .eh_frame_hdr, with the encodings that every linker uses.
bool has_usual_encodings(const ElfSection& header) {
  return header.bytes.starts_with("\x01\x1b\x03\x3b") && header.bytes.size() >= search_table_at;
}

}  // namespace

struct CfiSection::Record {
  Cursor body;                  // what follows the id
  std::optional<uint64_t> cie;  // an FDE's; a CIE or padding has none
  uint64_t end;
};

CfiSection::CfiSection(const std::shared_ptr<const ElfFile>& file, Kind kind)
    : is_eh_frame_(kind == Kind::eh_frame),
      is_64_bit_(file->is_64_bit()),
      order_(file->byte_order()) {
  const char* const name = is_eh_frame_ ? ".eh_frame" : ".debug_frame";
  name_ = fmt::format("{}: {}", file->path(), name);
  try {
    if (!is_eh_frame_) {
      bytes_ = debug_sections_.emplace(file)["frame"];
    } else if (const ElfSection* section = file->section(name)) {
      bytes_ = section->bytes;
      address_ = section->address;
    } else if (!file->unwind_index().bytes.empty()) {
      find_by_header(*file);
    }
  } catch (const Error& error) {
    damage_ = error.what();
  }
  if (!is_eh_frame_ || bytes_.empty() || !use_search_table(file->unwind_index())) build_index();
}

CfiSection::CfiSection(std::string_view bytes, uint64_t address, std::endian order,
                       std::string name)
    : is_eh_frame_(true), order_(order), name_(std::move(name)), bytes_(bytes), address_(address) {
  build_index();
}

// .eh_frame_hdr tells where the section starts, but not its size.
void CfiSection::find_by_header(const ElfFile& file) {
  const ElfSection& header = file.unwind_index();
  const std::string header_name = name_ + "_hdr";
  Cursor cursor(header.bytes, order_, header_name);
  cursor.skip(1);  // the version
  const uint8_t encoding = cursor.u8();
  cursor.skip(2);             // the encodings of the search table
  address_ = header.address;  // which read_pointer() counts from
  address_ = read_pointer(cursor, encoding);
  bytes_ = file.bytes_at(address_, UINT64_MAX);
  is_size_known_ = false;
}

Cursor CfiSection::cursor_over(std::string_view part) const {
  return {part, order_, name_, static_cast<uint64_t>(part.data() - bytes_.data())};
}

uint64_t CfiSection::read_number(Cursor& cursor, uint8_t encoding) const {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr: return is_64_bit_ ? cursor.u64() : cursor.u32();
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return cursor.u64();
    case DW_EH_PE_uleb128: return read_uleb(cursor);
    case DW_EH_PE_udata2: return cursor.u16();
    case DW_EH_PE_udata4: return cursor.u32();
    case DW_EH_PE_sleb128: return read_sleb(cursor);
    case DW_EH_PE_sdata2: return sign_extended(cursor.u16());
    case DW_EH_PE_sdata4: return sign_extended(cursor.u32());
    default: throw cursor.error(fmt::format("unknown pointer encoding {:#x}", encoding));
  }
}

uint64_t CfiSection::read_pointer(Cursor& cursor, uint8_t encoding) const {
  const uint64_t place = address_ + cursor.file_offset();
  const uint64_t number = read_number(cursor, encoding);
  switch (encoding & 0xf0) {
    case DW_EH_PE_absptr: return number;
    case DW_EH_PE_pcrel: return place + number;
    default: throw cursor.error(fmt::format("unknown pointer encoding {:#x}", encoding));
  }
}

bool CfiSection::use_search_table(const ElfSection& header) {
  if (!has_usual_encodings(header)) return false;
  const uint64_t size = uint64_t{8} * load<uint32_t>(&header.bytes[8], order_);
  if (size == 0 || size > header.bytes.size() - search_table_at) return false;
  search_table_ = header.bytes.substr(search_table_at, size);
  search_base_ = header.address;
  return true;
}

void CfiSection::build_index() {
  try {
    for (uint64_t offset = 0, end = 0; offset < bytes_.size(); offset = end) {
      const Record record = record_at(offset);
      end = record.end;
      if (!is_size_known_ && end - offset == sizeof(uint32_t)) break;
      if (!record.cie) continue;
      const Fde entry = read_entry(record);
      // Linkers leave the entries of discarded functions at address 0.
      if (entry.start != 0 && entry.size != 0) index_.push_back({entry.start, offset});
    }
  } catch (const Error& error) {
    damage_ = error.what();
  }
  std::ranges::stable_sort(index_, {}, &IndexEntry::start);
}

std::optional<uint64_t> CfiSection::offset_of_entry(uint64_t link_address) const {
  if (search_table_.empty()) {
    const auto after = std::ranges::upper_bound(index_, link_address, {}, &IndexEntry::start);
    return after == index_.begin() ? std::nullopt : std::optional(after[-1].offset);
  }
  const auto address_in_table = [this](size_t at) {
    return search_base_ + sign_extended(load<uint32_t>(&search_table_[at], order_));
  };
  size_t low = 0;
  for (size_t high = search_table_.size() / 8; low < high;) {
    const size_t middle = (low + high) / 2;
    address_in_table(middle * 8) <= link_address ? low = middle + 1 : high = middle;
  }
  return low == 0 ? std::nullopt : std::optional(address_in_table((low * 8) - 4) - address_);
}

CfiSection::Record CfiSection::record_at(uint64_t offset) const {
  Cursor cursor = cursor_over(bytes_);
  cursor.seek(offset);
  const auto [body, is_dwarf64] = take_dwarf_unit(cursor);
  Record record{body, std::nullopt, cursor.position()};
  if (record.body.at_end()) return record;
  const uint64_t id_offset = record.body.file_offset();
  const uint64_t id = is_dwarf64 && !is_eh_frame_ ? record.body.u64() : record.body.u32();
  if (is_eh_frame_ && id != 0) record.cie = id_offset - id;
  if (!is_eh_frame_ && id != (is_dwarf64 ? UINT64_MAX : UINT32_MAX)) record.cie = id;
  return record;
}

Fde CfiSection::read_cie(uint64_t offset) const {
  Record record = record_at(offset);
  Cursor& body = record.body;
  if (record.cie) throw body.error("an FDE is where a CIE should be");
  const uint8_t version = body.u8();
  const std::string_view letters = body.c_string();
  if (version >= 4) body.skip(2);  // the sizes of addresses and of segment selectors
  Fde entry;
  entry.code_alignment = read_uleb(body);
  entry.data_alignment = read_sleb(body);
  entry.return_register = version == 1 ? body.u8() : read_uleb(body);
  entry.has_augmentation = letters.starts_with('z');
  entry.is_signal_frame = letters.find('S') != std::string_view::npos;
  if (entry.has_augmentation) read_augmentation(letters, body.part(read_uleb(body)), entry);
  entry.shared_instructions = body.take(body.remaining());
  return entry;
}

void CfiSection::read_augmentation(std::string_view letters, Cursor data, Fde& entry) const {
  for (const char letter : letters) {
    if (letter == 'R') entry.pointer_encoding = data.u8();
    if (letter == 'L') data.skip(1);
    if (letter == 'P') read_number(data, data.u8());
  }
}

Fde CfiSection::read_entry(Record record) const {
  Cursor& body = record.body;
  if (!record.cie) throw body.error("a CIE is where an FDE should be");
  Fde entry = read_cie(*record.cie);
  entry.start = read_pointer(body, entry.pointer_encoding);
  entry.size = read_number(body, entry.pointer_encoding);
  if (entry.has_augmentation) body.skip(read_uleb(body));
  entry.instructions = body.take(body.remaining());
  return entry;
}

std::optional<Fde> CfiSection::entry_at(uint64_t link_address) const {
  const auto offset = offset_of_entry(link_address);
  if (!offset) return std::nullopt;
  const Fde entry = read_entry(record_at(*offset));
  return link_address - entry.start < entry.size ? std::optional(entry) : std::nullopt;
}

std::optional<Fde> CfiSection::only_entry() const {
  if (index_.size() != 1) return std::nullopt;
  return read_entry(record_at(index_[0].offset));
}

}  // namespace proflens
