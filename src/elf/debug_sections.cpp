// libdw would inflate every debug section, once for each thread's handle, and knows neither zstd
// nor the relocations of a kernel module. So it is handed sections that are ready to read.
#include "elf/debug_sections.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstdlib>

#include "base/limits.h"
#include "base/text.h"
#include "io/compression.h"

namespace proflens {
namespace {

constexpr uint32_t zstd_section = 2;  // ELFCOMPRESS_ZSTD, which glibc 2.36 lacks

struct StoredSection {
  uint32_t compression = 0;
  uint64_t size = 0;
  std::string_view payload;
};

StoredSection stored_form(const ElfFile& file, const ElfSection& section, std::string_view label) {
  StoredSection stored{0, section.bytes.size(), section.bytes};
  if ((section.flags & SHF_COMPRESSED) != 0) {
    Cursor header(section.bytes, file.byte_order(), label);
    stored.compression = header.u32();
    if (file.is_64_bit()) header.skip(4);
    stored.size = file.is_64_bit() ? header.u64() : header.u32();
    header.skip(file.is_64_bit() ? 8 : 4);
    stored.payload = header.take(header.remaining());
  } else if (section.name.starts_with(".zdebug_") && section.bytes.starts_with("ZLIB")) {
    Cursor header(section.bytes.substr(4), std::endian::big, label);
    stored.compression = ELFCOMPRESS_ZLIB;
    stored.size = header.u64();
    stored.payload = header.take(header.remaining());
  }
  return stored;
}

bool inflate_section(const StoredSection& stored, std::span<char> target) {
  if (stored.compression == zstd_section) return zstd_decompress(stored.payload, target);
  return stored.compression == ELFCOMPRESS_ZLIB && zlib_decompress(stored.payload, target);
}

// The bytes that a relocation stores an address in; 0 for the kinds that DWARF does not need.
size_t relocated_width(uint16_t machine, uint32_t type) {
  const bool x86 = machine == EM_X86_64;
  if (type == (x86 ? R_X86_64_64 : R_AARCH64_ABS64)) return 8;
  return type == (x86 ? R_X86_64_32 : R_AARCH64_ABS32) ? 4 : 0;
}

// Of a kernel module, to the addresses that its symbols have.
void relocate_section(const ElfFile& file, const ElfSection& relocations, std::span<char> bytes) {
  if ((file.machine() != EM_X86_64 && file.machine() != EM_AARCH64) || !file.is_64_bit() ||
      file.byte_order() != std::endian::native || relocations.link >= file.sections().size()) {
    throw Error::in_file(file.path(), "cannot apply this machine's relocations");
  }
  Cursor symbols(file.sections()[relocations.link].bytes, file.byte_order(), file.path());
  Cursor entries(relocations.bytes, file.byte_order(), file.path(), relocations.file_offset);
  while (!entries.at_end()) {
    const uint64_t offset = entries.u64();
    const uint64_t info = entries.u64();
    uint64_t value = entries.u64();
    symbols.seek((ELF64_R_SYM(info) * sizeof(Elf64_Sym)) + offsetof(Elf64_Sym, st_shndx));
    const uint64_t index = symbols.u16();
    value += symbols.u64();
    if (index < file.sections().size()) value += file.sections()[index].address;
    const size_t width = relocated_width(file.machine(), ELF64_R_TYPE(info));
    if (offset > bytes.size() || width > bytes.size() - offset) {
      throw entries.error("a relocation lies outside its section");
    }
    std::memcpy(bytes.data() + offset, &value, width);
  }
}

}  // namespace

bool has_dwarf(const ElfFile& file) {
  const ElfSection* info = file.section(".debug_info");
  return (info != nullptr && info->type != SHT_NOBITS) || file.section(".zdebug_info") != nullptr;
}

DebugSections::DebugSections(std::shared_ptr<const ElfFile> file) : file_(std::move(file)) {
  for (const ElfSection& section : file_->sections()) {
    if (!section.name.starts_with(".debug_") && !section.name.starts_with(".zdebug_")) continue;
    std::string_view name = section.name.substr(section.name.find('_') + 1);
    if (name.ends_with(".dwo")) name.remove_suffix(4);
    // Of several, the earlier ones hold type units.
    Content& content = contents_[name];
    content.stored = &section;
    content.label = fmt::format("{}: {}", file_->path(), section.name);
  }
}

std::string_view DebugSections::operator[](std::string_view name) const {
  const auto found = contents_.find(name);
  if (found == contents_.end()) return {};
  const Content& content = found->second;
  const std::scoped_lock lock(content.mutex);
  if (!content.bytes) content.bytes = prepare(content);
  return *content.bytes;
}

Cursor DebugSections::cursor(std::string_view name, uint64_t position) const {
  const auto found = contents_.find(name);
  if (found == contents_.end()) {
    throw Error::in_file(file_->path(), fmt::format("there is no .debug_{} section", name));
  }
  Cursor cursor((*this)[name], file_->byte_order(), found->second.label);
  cursor.seek(position);
  return cursor;
}

std::string_view DebugSections::prepare(const Content& content) const {
  const StoredSection stored = stored_form(*file_, *content.stored, content.label);
  const ElfSection* relocations = file_->type() == ET_REL
                                      ? file_->section(fmt::format(".rela{}", content.stored->name))
                                      : nullptr;
  if (stored.compression == 0 && relocations == nullptr) return stored.payload;
  if (stored.size > limits::whole_input_bytes) {
    throw Error::in_file(content.label, "more than 4 GiB once decompressed");
  }
  constexpr uint64_t best_ratio = 32768;  // zstd's, for one repeated byte
  if (stored.size > best_ratio * stored.payload.size()) {
    throw Error::in_file(content.label, "damaged compressed data");
  }
  content.memory.reset(static_cast<char*>(std::malloc(stored.size + 1)));
  if (!content.memory) throw Error::in_file(content.label, "too large for memory");
  const std::span<char> bytes(content.memory.get(), stored.size);
  if (stored.compression == 0) {
    stored.payload.copy(bytes.data(), bytes.size());
  } else if (!inflate_section(stored, bytes)) {
    throw Error::in_file(content.label, "damaged compressed data");
  }
  if (relocations != nullptr) relocate_section(*file_, *relocations, bytes);
  return {bytes.data(), bytes.size()};
}

}  // namespace proflens
