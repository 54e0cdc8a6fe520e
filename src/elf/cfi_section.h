// Finds a function's entry in .eh_frame or .debug_frame. libdw is as fast at this, but does not say
// where a section is damaged, and Debian's predates AArch64's signing of return addresses by the
// pc.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "elf/debug_sections.h"

namespace proflens {

// What one function's entry (FDE) says, with the part that it shares with others (CIE).
struct Fde {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t code_alignment = 0;
  uint64_t data_alignment = 0;  // in two's complement
  uint64_t return_register = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation = false;
  bool is_signal_frame = false;
  std::string_view shared_instructions;
  std::string_view instructions;
};

// One such section. Immutable. Throws Error where it is damaged.
class CfiSection {
 public:
  enum class Kind : uint8_t { eh_frame, debug_frame };

  // It has no entries if the file lacks the section.
  CfiSection(const std::shared_ptr<const ElfFile>& file, Kind kind);
  // An .eh_frame that is in no file, as of JIT code on a 64-bit machine.
  CfiSection(std::string_view bytes, uint64_t address, std::endian order, std::string name);
  CfiSection(const CfiSection&) = delete;
  CfiSection& operator=(const CfiSection&) = delete;

  std::optional<Fde> entry_at(uint64_t link_address) const;
  // The entry of a section that has just one, whatever address that states.
  std::optional<Fde> only_entry() const;
  // For instructions, which must be a part of this section.
  Cursor cursor_over(std::string_view part) const;
  // Reads an address in one of the DW_EH_PE encodings.
  uint64_t read_pointer(Cursor& cursor, uint8_t encoding) const;
  // Why some entries could not be indexed; empty if all were.
  const std::string& damage() const { return damage_; }

 private:
  struct IndexEntry {
    uint64_t start;
    uint64_t offset;
  };
  struct Record;

  uint64_t read_number(Cursor& cursor, uint8_t encoding) const;
  void find_by_header(const ElfFile& file);
  bool use_search_table(const ElfSection& header);
  void build_index();
  std::optional<uint64_t> offset_of_entry(uint64_t link_address) const;
  Record record_at(uint64_t offset) const;
  Fde read_cie(uint64_t offset) const;
  void read_augmentation(std::string_view letters, Cursor data, Fde& entry) const;
  Fde read_entry(Record record) const;

  bool is_eh_frame_;
  bool is_size_known_ = true;  // else an empty record ends it
  bool is_64_bit_ = true;
  std::endian order_;
  std::optional<DebugSections> debug_sections_;
  std::string name_;
  std::string_view bytes_;
  uint64_t address_ = 0;
  // The linker's sorted table in .eh_frame_hdr or, failing that, an index of our own.
  std::string_view search_table_;
  uint64_t search_base_ = 0;
  std::vector<IndexEntry> index_;
  std::string damage_;
};

}  // namespace proflens
