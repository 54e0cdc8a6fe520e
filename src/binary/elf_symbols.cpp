#include "binary/elf_symbols.h"

#include <elf.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"

namespace proflens {
namespace {

Elf64_Sym read_elf_symbol(Cursor& cursor, bool is_64_bit) {
  Elf64_Sym symbol{.st_name = cursor.u32()};
  if (!is_64_bit) {
    symbol.st_value = cursor.u32();
    symbol.st_size = cursor.u32();
  }
  symbol.st_info = cursor.u8();
  symbol.st_other = cursor.u8();
  symbol.st_shndx = cursor.u16();
  if (is_64_bit) {
    symbol.st_value = cursor.u64();
    symbol.st_size = cursor.u64();
  }
  return symbol;
}

bool names_code_or_data(const Elf64_Sym& symbol, const ElfSection& section) {
  if ((section.flags & SHF_ALLOC) == 0) return false;
  const int type = ELF64_ST_TYPE(symbol.st_info);
  if (type != STT_NOTYPE) return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
  const int visibility = ELF64_ST_VISIBILITY(symbol.st_other);
  return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
         (contains(section.name, "text") || contains(section.name, "data"));
}

// ARM's $a, $d, $t and $x only say what kind of bytes follow.
bool is_mapping_symbol(std::string_view name) {
  return name.size() >= 2 && name[0] == '$' && contains("adtx", name.substr(1, 1)) &&
         (name.size() == 2 || name[2] == '.');
}

char binding_letter(const Elf64_Sym& symbol) {
  const int binding = ELF64_ST_BIND(symbol.st_info);
  if (binding == STB_GLOBAL) return 'g';
  return binding == STB_LOCAL ? 'l' : 'w';
}

const ElfSection* section_of_type(const ElfFile& file, uint32_t type) {
  const auto found = std::ranges::find(file.sections(), type, &ElfSection::type);
  return found == file.sections().end() ? nullptr : &*found;
}

}  // namespace

bool has_symtab(const ElfFile& file) { return section_of_type(file, SHT_SYMTAB) != nullptr; }

std::vector<Symbol> elf_symbols(const ElfFile& file, uint32_t table_type) {
  const ElfSection* table = section_of_type(file, table_type);
  if (table == nullptr) return {};
  const size_t entry_size = file.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
  const size_t section_count = std::min<size_t>(file.sections().size(), SHN_LORESERVE);
  std::vector<Symbol> symbols;
  symbols.reserve(table->bytes.size() / entry_size);
  Cursor cursor(table->bytes, file.byte_order(), file.path(), table->file_offset);
  while (cursor.remaining() >= entry_size) {
    Elf64_Sym symbol = read_elf_symbol(cursor, file.is_64_bit());
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= section_count) continue;
    const ElfSection& section = file.sections()[symbol.st_shndx];
    if (!names_code_or_data(symbol, section)) continue;
    if (file.type() == ET_REL && section.name != ".text") continue;
    const std::string_view name = file.string_at(table->link, symbol.st_name);
    if (name.empty() || is_mapping_symbol(name)) continue;
    if (file.machine() == EM_ARM && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
      symbol.st_value &= ~uint64_t{1};  // the Thumb bit
    }
    symbols.emplace_back(symbol.st_value, symbol.st_value + symbol.st_size, name,
                         binding_letter(symbol));
  }
  return symbols;
}

std::vector<ArmMark> arm_marks(const ElfFile& file, uint64_t start, uint64_t end) {
  const ElfSection* table = section_of_type(file, has_symtab(file) ? SHT_SYMTAB : SHT_DYNSYM);
  if (table == nullptr || file.is_64_bit()) return {};
  std::vector<ArmMark> marks;
  Cursor cursor(table->bytes, file.byte_order(), file.path(), table->file_offset);
  while (cursor.remaining() >= sizeof(Elf32_Sym)) {
    const Elf64_Sym symbol = read_elf_symbol(cursor, false);
    const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
    const uint64_t address = is_function ? symbol.st_value & ~uint64_t{1} : symbol.st_value;
    if (address < start || address >= end || symbol.st_shndx >= file.sections().size() ||
        (file.sections()[symbol.st_shndx].flags & SHF_EXECINSTR) == 0) {
      continue;
    }
    const std::string_view name = file.string_at(table->link, symbol.st_name);
    if (is_mapping_symbol(name)) {
      marks.push_back({address, name[1]});
    } else if (is_function) {
      marks.push_back({address, (symbol.st_value & 1) != 0 ? 't' : 'a'});
    }
  }
  std::ranges::stable_sort(marks, {}, &ArmMark::address);
  return marks;
}

std::map<uint64_t, SlotContent> relocated_slots(const ElfFile& file,
                                                const std::set<uint64_t>& addresses) {
  const ElfSection* symbols = section_of_type(file, SHT_DYNSYM);
  std::map<uint64_t, SlotContent> slots;
  if (addresses.empty() || symbols == nullptr || file.machine() != EM_X86_64 || !file.is_64_bit()) {
    return slots;
  }
  for (const char* name : {".rela.dyn", ".rela.plt"}) {
    const ElfSection* section = file.section(name);
    Cursor entries(section != nullptr ? section->bytes : "", file.byte_order(), file.path());
    while (entries.remaining() >= sizeof(Elf64_Rela)) {
      const uint64_t address = entries.u64();
      const uint64_t at = ELF64_R_SYM(entries.u64()) * sizeof(Elf64_Sym);
      const uint64_t addend = entries.u64();
      if (!addresses.contains(address) || at + sizeof(Elf64_Sym) > symbols->bytes.size()) continue;
      const auto name_offset = load<uint32_t>(&symbols->bytes[at], file.byte_order());
      slots[address] = {file.string_at(symbols->link, name_offset), addend};
    }
  }
  return slots;
}

}  // namespace proflens
