// libdw only opens ELF files. It gets one of nothing but section headers, whose data descriptors
// are then pointed at the real bytes. So handles share those bytes, and libdw follows no link to
// another file on its own.
#include "dwarf/dwarf_handle.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

namespace proflens {
namespace {

constexpr size_t first_debug_section = 2;  // after the null section and the names

std::vector<char> header_only_elf(std::endian order) {
  const auto put = [order]<class Field>(Field& field, size_t value) {
    field = static_cast<Field>(value);
    if (order != std::endian::native) field = swap_bytes(field);
  };
  struct {
    Elf64_Ehdr file;
    std::array<Elf64_Shdr, first_debug_section + UnitSections::names.size()> sections;
  } headers{};
  std::string names(1, '\0');
  for (size_t index = 0; index < UnitSections::names.size(); ++index) {
    Elf64_Shdr& section = headers.sections[first_debug_section + index];
    put(section.sh_name, names.size());
    put(section.sh_type, SHT_PROGBITS);
    names += fmt::format(".debug_{}{}", UnitSections::names[index], '\0');
  }
  put(headers.sections[1].sh_type, SHT_STRTAB);
  put(headers.sections[1].sh_offset, sizeof headers);
  put(headers.sections[1].sh_size, names.size());

  std::ranges::copy(std::string_view(ELFMAG), headers.file.e_ident);
  headers.file.e_ident[EI_CLASS] = ELFCLASS64;
  headers.file.e_ident[EI_DATA] = order == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  headers.file.e_ident[EI_VERSION] = EV_CURRENT;
  put(headers.file.e_version, EV_CURRENT);
  put(headers.file.e_shoff, sizeof headers.file);
  put(headers.file.e_shentsize, sizeof(Elf64_Shdr));
  put(headers.file.e_shnum, headers.sections.size());
  put(headers.file.e_shstrndx, 1);

  std::vector<char> bytes(sizeof headers + names.size());
  std::memcpy(bytes.data(), &headers, sizeof headers);
  names.copy(bytes.data() + sizeof headers, names.size());
  return bytes;
}

// libdw hands out pointers into string sections without looking for their ends.
std::string_view up_to_last_nul(std::string_view bytes) {
  return bytes.substr(0, bytes.rfind('\0') + 1);
}

}  // namespace

UnitSections::UnitSections(const DebugSections& sections) : file(&sections.file()) {
  for (size_t index = 0; index < names.size(); ++index) {
    bytes[index] = sections[names[index]];
    if (names[index].ends_with("str")) bytes[index] = up_to_last_nul(bytes[index]);
  }
}

std::string_view& UnitSections::operator[](std::string_view name) {
  return bytes.at(std::ranges::find(names, name) - names.begin());
}

DwarfHandle::DwarfHandle(const UnitSections& sections, const UnitSections* supplement)
    : file_name_(sections.file->path()), headers_(header_only_elf(sections.file->byte_order())) {
  elf_.reset(elf_memory(headers_.data(), headers_.size()));
  for (size_t index = 0; index < sections.bytes.size(); ++index) {
    // Which of the two libdw asks for depends on its version.
    Elf_Scn* section = elf_getscn(elf_.get(), first_debug_section + index);
    for (Elf_Data* data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
      if (data == nullptr) throw Error::in_file(file_name_, elf_errmsg(-1));
      data->d_buf = const_cast<char*>(sections.bytes[index].data());
      data->d_size = sections.bytes[index].size();
    }
  }
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (!dwarf_) throw error();
  if (supplement != nullptr) {
    supplement_ = std::make_unique<DwarfHandle>(*supplement);
    dwarf_setalt(get(), supplement_->get());
  }
}

Error DwarfHandle::error() const { return Error::in_file(file_name_, dwarf_errmsg(-1)); }

std::string_view text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&die, name, &attribute) == nullptr) return {};
  // libdw looks for the end of a string within the entry only when it has to step over it.
  if (attribute.form == DW_FORM_string) {
    Dwarf_Attribute absent;
    dwarf_errno();
    dwarf_attr(&die, DW_AT_hi_user, &absent);
    if (dwarf_errno() != 0) return {};
  }
  const char* text = dwarf_formstring(&attribute);
  return text != nullptr ? text : "";
}

std::optional<uint64_t> number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&die, name, &attribute) == nullptr) return std::nullopt;
  // libdw would check an offset against its section, which it may not have been given.
  attribute.code = DW_AT_const_value;
  if (attribute.form == DW_FORM_sec_offset) {
    uint8_t size = 0;
    dwarf_cu_info(attribute.cu, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &size);
    attribute.form = size == 8 ? DW_FORM_data8 : DW_FORM_data4;
  }
  Dwarf_Word value = 0;
  if (dwarf_formudata(&attribute, &value) != 0) return std::nullopt;
  return value;
}

}  // namespace proflens
