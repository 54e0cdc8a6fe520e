// On x86-64 each linker lays stubs out in its own way, so a stub is named after the GOT slot that
// it jumps through. Elsewhere the Nth relocation of the PLT names the Nth stub.
#include "elf/elf_symbols.h"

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

// ARM's $a, $d, $t and $x only say what kind of bytes follow. RISC-V's $x may name extensions.
bool is_mapping_symbol(std::string_view name) {
  return name.size() >= 2 && name[0] == '$' && contains("adtx", name.substr(1, 1)) &&
         (name.size() == 2 || name[2] == '.' || name.starts_with("$xrv"));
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

struct GotSlot {
  uint64_t address;
  std::string_view target;
};

void read_got_slots(const ElfFile& file, std::string_view section_name,
                    std::vector<GotSlot>& slots) {
  const ElfSection* table = file.section(section_name);
  if (table == nullptr || table->link >= file.sections().size()) return;
  const ElfSection& symbols = file.sections()[table->link];
  const bool wide = file.is_64_bit();
  const size_t entry_size = (wide ? 8 : 4) * (table->type == SHT_RELA ? size_t{3} : size_t{2});
  const size_t symbol_size = wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
  for (Cursor entries(table->bytes, file.byte_order(), file.path());
       entries.remaining() >= entry_size;) {
    Cursor entry = entries.part(entry_size);
    const uint64_t address = wide ? entry.u64() : entry.u32();
    const uint64_t symbol = wide ? ELF64_R_SYM(entry.u64()) : ELF32_R_SYM(entry.u32());
    if (symbol == 0 && section_name == ".rela.dyn") continue;
    std::string_view target;
    if (symbol < symbols.bytes.size() / symbol_size) {
      const char* name_field = symbols.bytes.data() + (symbol * symbol_size);
      target = file.string_at(symbols.link, load<uint32_t>(name_field, file.byte_order()));
    }
    slots.push_back({address, target});
  }
}

Symbol stub_symbol(uint64_t start, uint64_t size, std::string_view target, Arena& names) {
  const std::span<char> name = names.copy<char>(std::string(target) + "@plt");
  return {start, start + size, {name.data(), name.size()}};
}

void add_x86_64_stubs(const ElfSection& section, std::span<const GotSlot> slots, Arena& names,
                      std::vector<Symbol>& stubs) {
  constexpr std::string_view jump_through_rip = "\xff\x25";
  constexpr size_t jump_size = 6;
  const size_t stub_size = section.entry_size == 8 ? 8 : 16;
  for (size_t start = 0; start + stub_size <= section.bytes.size(); start += stub_size) {
    const std::string_view stub = section.bytes.substr(start, stub_size);
    const size_t jump = stub.find(jump_through_rip);
    if (jump > stub_size - jump_size) continue;
    const auto distance =
        static_cast<int32_t>(load<uint32_t>(&stub[jump + 2], std::endian::little));
    const uint64_t address = section.address + start + jump + jump_size + distance;
    const auto slot = std::ranges::lower_bound(slots, address, {}, &GotSlot::address);
    if (slot != slots.end() && slot->address == address) {
      stubs.push_back(stub_symbol(section.address + start, stub_size, slot->target, names));
    }
  }
}

// The usual stub ends with its fourth instruction. One that is marked as a branch target, or
// checks a signed address, has six.
uint64_t aarch64_stub_size(const ElfSection& plt) {
  constexpr size_t fourth_instruction = 32 + 12;
  constexpr uint32_t jump_to_x17 = 0xd61f0220;
  const bool is_longer =
      plt.bytes.size() >= fourth_instruction + 4 &&
      load<uint32_t>(&plt.bytes[fourth_instruction], std::endian::little) != jump_to_x17;
  return is_longer ? 24 : 16;
}

// The sizes of the PLT's header and of each stub.
std::pair<uint64_t, uint64_t> plt_layout(const ElfFile& file, const ElfSection& plt) {
  switch (file.machine()) {
    case EM_386: return {16, 16};
    case EM_ARM: return {20, 12};
    case EM_AARCH64: return {32, aarch64_stub_size(plt)};
    case EM_RISCV: return {32, 16};
    default: return {plt.entry_size, plt.entry_size};
  }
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
    if (file.type() == ET_REL) {
      if (section.address >= apart_from_code) continue;
      symbol.st_value += section.address;
    }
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

std::vector<Symbol> plt_symbols(const ElfFile& file, Arena& names) {
  std::vector<GotSlot> slots;
  read_got_slots(file, ".rela.plt", slots);
  read_got_slots(file, ".rel.plt", slots);
  std::vector<Symbol> stubs;
  if (file.machine() == EM_X86_64) {
    if (file.section(".plt.got") != nullptr) read_got_slots(file, ".rela.dyn", slots);
    std::ranges::sort(slots, {}, &GotSlot::address);
    for (const ElfSection& section : file.sections()) {
      if (section.name.starts_with(".plt")) add_x86_64_stubs(section, slots, names, stubs);
    }
  } else if (const ElfSection* plt = file.section(".plt")) {
    const auto [header_size, stub_size] = plt_layout(file, *plt);
    for (size_t index = 0; stub_size > 0 && index < slots.size(); ++index) {
      const uint64_t start = plt->address + header_size + (index * stub_size);
      stubs.push_back(stub_symbol(start, stub_size, slots[index].target, names));
    }
  }
  return stubs;
}

}  // namespace proflens
