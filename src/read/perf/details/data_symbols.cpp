// A variable's file offset says little: segments share pages of the file, and .bss has none, so it
// is mapped as anonymous memory right after the rest. But a binary is moved as a whole:
//
//   [r-- app] [r-x app] [rw- app] [rw- //anon]
//   ^ how far this one has moved gives the link-time address of anything in all four
#include "read/perf/details/data_symbols.h"

#include <algorithm>

#include "symbolize/binary.h"

namespace proflens {
namespace {

bool is_of_file(const MemoryMapping* region) {
  return region != nullptr && region->module->module.kind == ModuleKind::user;
}

// Of the binary that is mapped at an address, or just before the anonymous memory there.
const MemoryMapping* first_region_of_binary(AddressSpace space, uint64_t address) {
  constexpr int max_steps = 16;
  AddressSpace::Piece piece = space.piece_at_or_below(address);
  const MemoryMapping* first = is_of_file(piece.region) ? piece.region : nullptr;
  for (int step = 0; step < max_steps && piece.start > 0; ++step) {
    piece = space.piece_at_or_below(piece.start - 1);
    if (!is_of_file(piece.region) || (first != nullptr && piece.region->module != first->module))
      break;
    first = piece.region;
  }
  return first;
}

}  // namespace

const Binary& DataSymbols::open(const MemoryMapping& region) {
  const Binary*& binary = opened_[region.module->id];
  if (binary == nullptr) binary = &binaries_.open(region.module->module);
  return *binary;
}

FoundData DataSymbols::find_in(const MemoryMapping& first, uint64_t address) {
  const Binary& binary = open(first);
  const auto start = binary.link_address(first.mapping, first.mapping.start);
  if (!start) return {};
  const uint64_t linked = *start + (address - first.mapping.start);
  // A symbol without a size, such as _end, is taken to reach as far as it can.
  const auto holds = [&](const ElfSegment& segment) {
    return linked - segment.address < segment.memory_size;
  };
  const ElfFile* program = binary.files().program.get();
  if (program != nullptr && is_of_file(&first) && std::ranges::none_of(program->segments(), holds))
    return {};
  const Symbol* symbol = binary.symbol_at(linked);
  if (symbol == nullptr) return {};
  return {symbol, linked - symbol->start, first.module->id};
}

FoundData DataSymbols::find(const TaskState& state, uint64_t address) {
  const MemoryMapping* region = state.user.find(address);
  const MemoryMapping* first =
      region != nullptr ? first_region_of_binary(state.user, address) : nullptr;
  if (region == nullptr) first = region = state.kernel.find(address);
  FoundData found = first != nullptr ? find_in(*first, address) : FoundData{};
  if (found.symbol == nullptr && region != nullptr) found.module = region->module->id;
  return found;
}

}  // namespace proflens
