// A place is "1 FUNCTION OFFSET", or "0 [unknown] 0" outside the binary. From branch stacks, a line
// has two places and two counts; from plain samples, one of each:
//
//   1 main 27 1 work 0 3 155       155 branches, of which 3 were mispredicted
//   1 main 27 12                   12 samples
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "elf/elf_symbols.h"
#include "write/compiler/counted_code.h"

namespace proflens {
namespace {

class BoltPlaces {
 public:
  explicit BoltPlaces(const Binary& binary) : binary_(binary) {
    const BinaryFiles& files = binary.files();
    const ElfFile& named =
        files.debug && !has_symtab(*files.program) ? *files.debug : *files.program;
    for (const Symbol& symbol : elf_symbols(named, SHT_SYMTAB)) {
      if (symbol.binding == 'l') local_starts_[symbol.name].push_back(symbol.start);
    }
  }

  bool is_known(uint64_t address) const { return binary_.symbol_at(address) != nullptr; }

  std::string text(uint64_t address) const {
    const Symbol* symbol = binary_.symbol_at(address);
    if (symbol == nullptr) return "0 [unknown] 0";
    return fmt::format("1 {} {:x}", name_of(*symbol), address - symbol->start);
  }

 private:
  // Local symbols of one name are numbered from 1, by their addresses.
  std::string name_of(const Symbol& symbol) const {
    std::string name;
    for (const char character : printable(symbol.name)) {
      if (character == ' ' || character == '\\') name += '\\';
      name += character;
    }
    if (name.ends_with("@plt")) return name.substr(0, name.size() - 3) + "PLT";
    const auto starts = local_starts_.find(symbol.name);
    if (symbol.binding != 'l' || starts == local_starts_.end()) return name;
    const auto is_not_later = [&](uint64_t start) { return start <= symbol.start; };
    return fmt::format("{}/{}", name, std::ranges::count_if(starts->second, is_not_later));
  }

  const Binary& binary_;
  HashMap<std::string_view, std::vector<uint64_t>> local_starts_;
};

// BOLT wants the edges of each function's graph of blocks, and the calls.
std::map<ExecutionCounts::AddressPair, ExecutionCounts::Taken> bolt_edges(
    const ProfiledBinary& profiled) {
  auto edges = profiled.counts.branches;
  for (const ExecutedFunction& function : count_instructions(profiled)) {
    for (size_t index = 0; index < function.code.size(); ++index) {
      const CountedInstruction& each = function.code[index];
      if (each.flow == Flow::exit)
        edges.erase(edges.lower_bound({each.address, 0}), edges.lower_bound({each.address + 1, 0}));
      if (each.fall_throughs == 0 || !function.code[index + 1].starts_block) continue;
      add_weight(edges[{each.address, each.address + each.size}].count, each.fall_throughs);
    }
  }
  return edges;
}

}  // namespace

void write_bolt(Output& out, const ProfiledBinary& profiled) {
  const BoltPlaces places(profiled.binary);
  if (!profiled.counts.samples.empty()) {
    out.print("no_lbr {}:\n", printable(profiled.event.substr(0, profiled.event.find(' '))));
    for (const auto& [address, count] : profiled.counts.samples) {
      if (places.is_known(address)) out.print("{} {}\n", places.text(address), count);
    }
    return;
  }
  for (const auto& [ends, taken] : bolt_edges(profiled)) {
    if (!places.is_known(ends.first) && !places.is_known(ends.second)) continue;
    out.print("{} {} {} {}\n", places.text(ends.first), places.text(ends.second),
              taken.mispredicted, taken.count);
  }
}

}  // namespace proflens
