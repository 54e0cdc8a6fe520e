#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "io/file.h"

struct Elf;

namespace proflens {

inline constexpr uint64_t apart_from_code = uint64_t{1} << 32;

struct ElfSection {
  std::string_view name;
  uint32_t type = 0;
  uint32_t link = 0;
  uint64_t flags = 0;
  // A kernel module has no addresses of its own. Its code has those that it would get if the kernel
  // loaded it at 0, and all else lies from `apart_from_code` on.
  uint64_t address = 0;
  uint64_t file_offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint64_t entry_size = 0;
  std::string_view bytes;  // as stored, so perhaps compressed; empty if the file lacks them
};

// A PT_LOAD entry.
struct ElfSegment {
  uint64_t address = 0;
  uint64_t file_offset = 0;
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  bool executable = false;
  bool writable = false;
};

// An ELF file of any class and byte order, mapped into memory. Immutable, so threads may share it.
class ElfFile {
 public:
  // Null unless `path` is a regular file that holds ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  // The same, or ELF compressed with xz, gzip or zstd, as kernel modules are.
  static std::unique_ptr<ElfFile> open_compressed(const std::string& path);
  // For images with no file: the vdso, MiniDebugInfo, a compressed module.
  static std::unique_ptr<ElfFile> from_bytes(std::string bytes, std::string name);
  // For an image in private, writable memory that outlives it.
  static std::unique_ptr<ElfFile> from_view(std::string_view bytes, std::string name);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  const std::string& path() const { return path_; }
  bool has_own_file() const { return mapping_.has_value(); }  // else path() is only a name
  std::string_view bytes() const { return bytes_; }
  uint16_t machine() const { return machine_; }  // EM_*
  uint16_t type() const { return type_; }        // ET_*
  bool is_64_bit() const { return is_64_bit_; }
  std::endian byte_order() const { return byte_order_; }
  const std::string& build_id() const { return build_id_; }  // lower-case hex, or empty

  // Indexed as in the file.
  std::span<const ElfSection> sections() const { return sections_; }
  const ElfSection* section(std::string_view name) const;
  // The section of code that holds a link-time address; null if there is none.
  const ElfSection* code_section_at(uint64_t address) const;
  // An entry of a string table; empty if there is none.
  std::string_view string_at(size_t section_index, uint64_t offset) const;
  // False for a separate debug file.
  bool has_code() const;
  // Whether Go's linker made it, or a part of it.
  bool is_from_go() const;
  std::span<const ElfSegment> segments() const { return segments_; }
  // Whether a link-time address is in an executable segment.
  bool is_code_at(uint64_t address) const;
  // .eh_frame_hdr, found by its segment so that it needs no section headers. May be empty.
  const ElfSection& unwind_index() const { return unwind_index_; }
  // The link-time address of a byte of the file.
  std::optional<uint64_t> address_of_offset(uint64_t file_offset) const;
  // Up to `size` of the bytes loaded at a link-time address.
  std::string_view bytes_at(uint64_t address, uint64_t size) const;

 private:
  ElfFile() = default;
  bool parse();
  void read_sections(Elf* elf);
  void read_segments(Elf* elf);
  void lay_out_module();

  std::string path_;
  std::string owned_bytes_;
  std::string_view bytes_;
  std::optional<MappedFile> mapping_;
  uint16_t machine_ = 0;
  uint16_t type_ = 0;
  bool is_64_bit_ = false;
  std::endian byte_order_ = std::endian::little;
  std::string build_id_;
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
  ElfSection unwind_index_;
};

// The build id in a run of ELF notes, as lower-case hex; empty if there is none.
std::string build_id_in_notes(std::string_view notes, std::endian order);

// The file of symbols that Fedora and Android compress into .gnu_debugdata; null if there is none.
std::unique_ptr<ElfFile> mini_debug_info(const ElfFile& program, Diagnostics& diagnostics);

}  // namespace proflens
