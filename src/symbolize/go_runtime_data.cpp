#include "symbolize/go_runtime_data.h"

#include <elf.h>

#include <algorithm>
#include <ranges>

#include "base/cursor.h"

namespace proflens {
namespace {

size_t word_size(const ElfFile& program) { return program.is_64_bit() ? 8 : 4; }

// As the program stores it.
std::string stored_bytes(const ElfFile& program, uint64_t value, size_t size) {
  std::string bytes;
  for (size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
  if (program.byte_order() == std::endian::big) std::ranges::reverse(bytes);
  return bytes;
}

// The magic number is too common, so the table's names must begin right after its header too.
bool has_go_header(const ElfFile& program, std::string_view bytes) {
  const size_t size = word_size(program);
  const size_t header_size = 8 + (8 * size);
  if (bytes.size() < header_size || bytes[7] != static_cast<char>(size)) return false;
  const char* field = &bytes[8 + (3 * size)];
  const uint64_t names = size == 8 ? load<uint64_t>(field, program.byte_order())
                                   : load<uint32_t>(field, program.byte_order());
  return names >= header_size && names <= 2 * header_size;
}

std::optional<ElfSection> search_go_table(const ElfFile& program) {
  for (const ElfSegment& segment : program.segments()) {
    const std::string_view bytes = program.bytes_at(segment.address, segment.file_size);
    for (const uint32_t magic : {go_1_20_magic, go_1_18_magic}) {
      const std::string start = stored_bytes(program, magic, 4) + std::string(2, '\0');
      for (size_t at = bytes.find(start); at != std::string_view::npos;
           at = bytes.find(start, at + 1)) {
        if (!has_go_header(program, bytes.substr(at))) continue;
        return ElfSection{
            .address = segment.address + at, .size = bytes.size() - at, .bytes = bytes.substr(at)};
      }
    }
  }
  return std::nullopt;
}

// Calls `visit(address, value)` for the pointers that the loader fills in, until it returns true.
// lld leaves zeros in their place.
template <class Visit>
bool any_relocation(const ElfFile& program, const Visit& visit) {
  const ElfSection* table = program.is_64_bit() ? program.section(".rela.dyn") : nullptr;
  Cursor entries(table != nullptr ? table->bytes : "", program.byte_order(), program.path());
  while (entries.remaining() >= sizeof(Elf64_Rela)) {
    const uint64_t address = entries.u64();
    const bool is_relative = ELF64_R_SYM(entries.u64()) == 0;
    if (const uint64_t value = entries.u64(); is_relative && visit(address, value)) return true;
  }
  return false;
}

}  // namespace

std::optional<ElfSection> go_table_section(const ElfFile& program) {
  for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    const ElfSection* section = program.section(name);
    if (section != nullptr && !section->bytes.empty()) return *section;
  }
  // With cgo, the system's linker may merge the table into another section.
  return program.is_from_go() ? search_go_table(program) : std::nullopt;
}

GoRuntimeData::GoRuntimeData(const ElfFile& program, const ElfSection& table, uint64_t names_offset)
    : program_(program), table_start_(table.address), table_end_(table.address + table.size) {
  const uint64_t names = table.address + names_offset;
  const std::string first_words = stored_bytes(program, table.address, word_size(program)) +
                                  stored_bytes(program, names, word_size(program));
  // It is written to, and so lies in one of the last segments.
  for (const ElfSegment& segment : program.segments() | std::views::reverse) {
    const std::string_view bytes =
        segment.writable ? program.bytes_at(segment.address, segment.file_size) : "";
    if (const size_t at = bytes.find(first_words); at != std::string_view::npos) {
      address_ = segment.address + at;
      return;
    }
  }
  size_t tries_left = 16;  // each takes another pass over the relocations
  const bool is_relocated = any_relocation(program, [&](uint64_t address, uint64_t value) {
    if (value != table.address || tries_left == 0) return false;
    --tries_left;
    address_ = address;
    return word(1) == names;
  });
  if (!is_relocated)
    throw Error::in_file(program.path(), "the Go runtime's module data was not found");
}

uint64_t GoRuntimeData::word(size_t index) const {
  const size_t size = word_size(program_);
  const uint64_t address = address_ + (index * size);
  Cursor field(program_.bytes_at(address, size), program_.byte_order(), program_.path());
  uint64_t value = size == 8 ? field.u64() : field.u32();
  if (value != 0) return value;
  any_relocation(program_, [&](uint64_t at, uint64_t relocated) {
    if (at == address) value = relocated;
    return at == address;
  });
  return value;
}

uint64_t GoRuntimeData::text_start() const {
  constexpr size_t text_field = 22;
  return word(text_field);
}

uint64_t GoRuntimeData::function_data(bool since_go_1_20) const {
  if (!since_go_1_20) return word(38);
  // Fields are added without a new magic number. But since Go 1.26 the data lies in the table, and
  // the next field has the table's end.
  constexpr size_t usual_field = 40;
  for (size_t field = usual_field; field < usual_field + 8; ++field) {
    const uint64_t address = word(field);
    if (address > table_start_ && address < table_end_ && word(field + 1) == table_end_)
      return address;
  }
  return word(usual_field);
}

}  // namespace proflens
