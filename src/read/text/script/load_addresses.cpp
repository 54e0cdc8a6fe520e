#include "read/text/script/load_addresses.h"

#include "elf/demangle.h"
#include "symbolize/binary.h"

namespace proflens::script_text {

const Symbol* LoadAddresses::symbol_at(uint64_t start, std::string_view name, const Binary& binary,
                                       ModuleId id) {
  constexpr uint64_t page_bytes = 4096;
  const auto [known, is_new] = by_start_.try_emplace({index_of(id), start}, nullptr);
  if (!is_new) return known->second;
  const auto [index, is_new_module] = symbols_.try_emplace(id);
  if (is_new_module) {
    for (const Symbol& symbol : binary.symbols().symbols()) {
      index->second[symbol.start % page_bytes].push_back(&symbol);
    }
  }
  for (const Symbol* symbol : index->second[start % page_bytes]) {
    if (symbol->name == name || demangle(symbol->name) == name ||
        demangle(symbol->name, true) == name) {
      return known->second = symbol;
    }
  }
  return nullptr;
}

std::optional<Mapping> LoadAddresses::mapping_of(const FrameLine& frame, const Module& module,
                                                 ModuleId id) {
  if (module.kind != ModuleKind::user || (!frame.symbol_offset && !frame.file_offset))
    return std::nullopt;
  const Binary& binary = binaries_.open(module);
  const ElfFile* const program = binary.files().program.get();
  if (program == nullptr) return std::nullopt;
  std::optional<uint64_t> linked;
  if (frame.file_offset) {
    linked = program->address_of_offset(*frame.file_offset);
  } else if (const Symbol* symbol =
                 symbol_at(frame.address - *frame.symbol_offset, frame.symbol, binary, id)) {
    linked = symbol->start + *frame.symbol_offset;
  }
  if (!linked || *linked == frame.address) return std::nullopt;
  for (const ElfSegment& segment : program->segments()) {
    if (*linked - segment.address >= segment.file_size) continue;
    const uint64_t start = frame.address - (*linked - segment.address);
    return Mapping{id, start, start + segment.file_size, segment.file_offset};
  }
  return std::nullopt;
}

}  // namespace proflens::script_text
