#include "elf/elf_file.h"

#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/text.h"
#include "io/compression.h"

namespace proflens {
namespace {

constexpr uint64_t max_inflated_image_bytes = uint64_t{1} << 30;

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view{};
}

}  // namespace

std::string build_id_in_notes(std::string_view notes, std::endian order) {
  const auto padded = [](uint64_t size) { return (size + 3) & ~uint64_t{3}; };
  while (notes.size() >= sizeof(Elf32_Nhdr)) {
    Cursor header(notes, order, "");
    const uint32_t name_size = header.u32();
    const uint32_t value_size = header.u32();
    const uint32_t type = header.u32();
    const uint64_t value_at = header.position() + padded(name_size);
    if (type == NT_GNU_BUILD_ID && slice(notes, header.position(), name_size).starts_with("GNU")) {
      return to_hex(slice(notes, value_at, value_size));
    }
    notes = slice(notes, value_at + padded(value_size), notes.size());
  }
  return {};
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  const auto file = File::open_if_regular(path);
  // The size comes first, since reading a file such as /proc/kmsg takes its content away.
  const uint64_t size = file ? file->size() : 0;
  std::array<char, SELFMAG> magic{};
  if (!file || size < sizeof(Elf32_Ehdr) ||
      pread(file->descriptor(), magic.data(), SELFMAG, 0) < 0 ||
      std::string_view(magic.data(), SELFMAG) != ELFMAG) {
    return nullptr;
  }
  std::unique_ptr<ElfFile> elf(new ElfFile);
  elf->path_ = path;
  elf->bytes_ = elf->mapping_.emplace(*file, 0, size).bytes();  // writable, as libelf needs it
  return elf->parse() ? std::move(elf) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::open_compressed(const std::string& path) {
  if (auto plain = open(path)) return plain;
  const auto file = File::open_if_regular(path);
  if (!file || file->size() == 0) return nullptr;
  const MappedFile stored(*file, 0, file->size());
  auto content = decompress_whole(stored.bytes(), max_inflated_image_bytes);
  return content ? from_bytes(*std::move(content), path) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::from_bytes(std::string bytes, std::string name) {
  std::unique_ptr<ElfFile> elf(new ElfFile);
  elf->path_ = std::move(name);
  elf->owned_bytes_ = std::move(bytes);
  elf->bytes_ = elf->owned_bytes_;
  return elf->parse() ? std::move(elf) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::from_view(std::string_view bytes, std::string name) {
  std::unique_ptr<ElfFile> elf(new ElfFile);
  elf->path_ = std::move(name);
  elf->bytes_ = bytes;
  return elf->parse() ? std::move(elf) : nullptr;
}

bool ElfFile::parse() {
  [[maybe_unused]] static const unsigned libelf_ready = elf_version(EV_CURRENT);
  if (!bytes_.starts_with(ELFMAG)) return false;
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_memory(const_cast<char*>(bytes_.data()), bytes_.size()), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) return false;
  machine_ = header.e_machine;
  type_ = header.e_type;
  is_64_bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
  byte_order_ = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;
  read_sections(elf.get());
  read_segments(elf.get());
  if (type_ == ET_REL) lay_out_module();
  return true;
}

// The kernel puts the sections of code one after another, but for those that it frees after init.
void ElfFile::lay_out_module() {
  uint64_t next = 0;
  bool is_place_known = true;
  for (size_t index = 0; index < sections_.size(); ++index) {
    ElfSection& section = sections_[index];
    if ((section.flags & SHF_ALLOC) == 0) continue;
    const bool stays = (section.flags & SHF_EXECINSTR) != 0 && !section.name.starts_with(".init");
    const uint64_t alignment = std::max<uint64_t>(section.alignment, 1);
    next += stays ? (alignment - (next % alignment)) % alignment : 0;
    section.address = stays && is_place_known ? next : index * apart_from_code;
    next += stays ? section.size : 0;
    // The loader makes room there for as many stubs as it needs.
    is_place_known &= section.name != ".plt";
  }
}

void ElfFile::read_sections(Elf* elf) {
  size_t count = 0;
  size_t names_index = 0;
  if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names_index) != 0) return;
  std::vector<uint32_t> name_offsets;
  for (size_t index = 0; index < count; ++index) {
    GElf_Shdr header;
    if (gelf_getshdr(elf_getscn(elf, index), &header) == nullptr) break;
    name_offsets.push_back(header.sh_name);
    const uint64_t stored = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
    sections_.push_back({.type = header.sh_type,
                         .link = header.sh_link,
                         .flags = header.sh_flags,
                         .address = header.sh_addr,
                         .file_offset = header.sh_offset,
                         .size = header.sh_size,
                         .alignment = header.sh_addralign,
                         .entry_size = header.sh_entsize,
                         .bytes = slice(bytes_, header.sh_offset, stored)});
    if (header.sh_type == SHT_NOTE && build_id_.empty()) {
      build_id_ = build_id_in_notes(sections_.back().bytes, byte_order_);
    }
  }
  for (size_t index = 0; index < sections_.size(); ++index) {
    sections_[index].name = string_at(names_index, name_offsets[index]);
  }
}

void ElfFile::read_segments(Elf* elf) {
  size_t count = 0;
  if (elf_getphdrnum(elf, &count) != 0) return;
  for (size_t index = 0; index < count; ++index) {
    GElf_Phdr header;
    if (gelf_getphdr(elf, static_cast<int>(index), &header) == nullptr) break;
    if (header.p_type == PT_LOAD) {
      segments_.push_back({header.p_vaddr, header.p_offset, header.p_filesz, header.p_memsz,
                           (header.p_flags & PF_X) != 0, (header.p_flags & PF_W) != 0});
    } else if (header.p_type == PT_GNU_EH_FRAME && has_code()) {
      unwind_index_ = {.address = header.p_vaddr,
                       .bytes = slice(bytes_, header.p_offset, header.p_filesz)};
    } else if (header.p_type == PT_NOTE && build_id_.empty()) {
      build_id_ = build_id_in_notes(slice(bytes_, header.p_offset, header.p_filesz), byte_order_);
    }
  }
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::code_section_at(uint64_t address) const {
  const auto found = std::ranges::find_if(sections_, [&](const ElfSection& section) {
    return (section.flags & SHF_EXECINSTR) != 0 && address - section.address < section.size;
  });
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::string_at(size_t section_index, uint64_t offset) const {
  if (section_index >= sections_.size()) return {};
  const std::string_view rest = slice(sections_[section_index].bytes, offset, SIZE_MAX);
  return rest.substr(0, rest.find('\0'));
}

std::optional<uint64_t> ElfFile::address_of_offset(uint64_t file_offset) const {
  for (const ElfSegment& segment : segments_) {
    const uint64_t into = file_offset - segment.file_offset;
    if (into < segment.file_size) return segment.address + into;
  }
  return std::nullopt;
}

std::string_view ElfFile::bytes_at(uint64_t address, uint64_t size) const {
  if (const ElfSection* text = type_ == ET_REL ? code_section_at(address) : nullptr) {
    return slice(text->bytes, address - text->address, size);
  }
  for (const ElfSegment& segment : segments_) {
    const uint64_t into = address - segment.address;
    if (into < segment.file_size) {
      return slice(bytes_, segment.file_offset + into, std::min(size, segment.file_size - into));
    }
  }
  return {};
}

bool ElfFile::is_code_at(uint64_t address) const {
  return std::ranges::any_of(segments_, [&](const ElfSegment& segment) {
    return segment.executable && address - segment.address < segment.memory_size;
  });
}

bool ElfFile::is_from_go() const {
  if (!sections_.empty()) return section(".go.buildinfo") != nullptr;
  return std::ranges::any_of(segments_, [this](const ElfSegment& segment) {
    return segment.writable &&
           contains(bytes_at(segment.address, segment.file_size), "\xff Go buildinf:");
  });
}

bool ElfFile::has_code() const {
  return sections_.empty() || std::ranges::any_of(sections_, [](const ElfSection& section) {
           return (section.flags & SHF_EXECINSTR) != 0 && !section.bytes.empty();
         });
}

std::unique_ptr<ElfFile> mini_debug_info(const ElfFile& program, Diagnostics& diagnostics) {
  const ElfSection* section = program.section(".gnu_debugdata");
  if (section == nullptr || section->bytes.empty()) return nullptr;

  const std::string_view unpadded =
      section->bytes.substr(0, section->bytes.find_last_not_of('\0') + 1);
  const uint64_t size = xz_content_size(unpadded).value_or(0);
  std::string content(size > max_inflated_image_bytes ? 0 : size, '\0');
  auto file = xz_decompress(unpadded, content)
                  ? ElfFile::from_bytes(std::move(content), program.path())
                  : nullptr;
  if (!file) {
    diagnostics.warn(
        printable(program.path()) + ": .gnu_debugdata is " +
        (size > max_inflated_image_bytes ? "larger than the limit of 1 GiB" : "damaged") +
        ", so the symbols in it are left out");
  }
  return file;
}

}  // namespace proflens
