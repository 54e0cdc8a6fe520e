// On x86-64 each linker lays stubs out in its own way, so a stub is named after the GOT slot that
// it jumps through. Elsewhere the Nth relocation of the PLT names the Nth stub.
#include "binary/plt_symbols.h"

#include <elf.h>

#include <algorithm>

#include "base/cursor.h"

namespace proflens {
namespace {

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

// The sizes of the PLT's header and of each stub.
std::pair<uint64_t, uint64_t> plt_layout(const ElfFile& file, const ElfSection& plt) {
  switch (file.machine()) {
    case EM_386: return {16, 16};
    case EM_ARM: return {20, 12};
    case EM_AARCH64:
    case EM_RISCV: return {32, 16};
    default: return {plt.entry_size, plt.entry_size};
  }
}

}  // namespace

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
