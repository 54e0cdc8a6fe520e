#include "write/compiler/counted_code.h"

#include <elf.h>

#include <algorithm>
#include <ranges>

#include "disasm/straight_runs.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

using Code = std::vector<CountedInstruction>;

// Of one symbol, in a map whose keys begin with an address.
template <class Map, class Key>
auto entries_between(const Map& map, Key start, Key end) {
  return std::ranges::subrange(map.lower_bound(start), map.lower_bound(end));
}

template <class Map>
auto pairs_from(const Map& map, const Symbol& symbol) {
  using Pair = ExecutionCounts::AddressPair;
  return entries_between(map, Pair{symbol.start, 0}, Pair{symbol.end, 0});
}

void mark_blocks(Code& code, const Symbol& symbol, const ExecutionCounts& counts) {
  const auto mark = [&](uint64_t address) {
    const auto found = std::ranges::lower_bound(code, address, {}, &Instruction::address);
    if (found != code.end() && found->address == address) found->starts_block = true;
  };
  mark(symbol.start);
  for (const Instruction& each : code) {
    if (each.flow == Flow::next || each.flow == Flow::call) continue;
    mark(each.address + each.size);
    if (each.target) mark(*each.target);
  }
  // Those of a jump table show only when they are taken.
  for (const auto& [ends, taken] : pairs_from(counts.branches, symbol)) {
    const auto source = std::ranges::lower_bound(code, ends.first, {}, &Instruction::address);
    if (source != code.end() && source->flow == Flow::jump) mark(ends.second);
  }
}

void count_runs(Code& code, const Symbol& symbol, const ExecutionCounts& counts) {
  for (const auto& [ends, count] : pairs_from(counts.runs, symbol)) {
    const auto run = straight_run(code, ends.first, ends.second);
    if (!run) continue;
    for (size_t index = run->first; index <= run->second; ++index) {
      add_weight(code[index].executions, count);
      if (index < run->second) add_weight(code[index].fall_throughs, count);
    }
  }
}

void spread_samples(Code& code, const ExecutionCounts& counts) {
  // So that one sample in a long block does not round to nothing.
  constexpr Weight scale = 16;
  for (auto block = code.begin(); block != code.end();) {
    const auto end = std::find_if(block + 1, code.end(),
                                  [](const CountedInstruction& each) { return each.starts_block; });
    Weight samples = 0;
    for (const auto& [address, count] :
         entries_between(counts.samples, block->address, end[-1].address + end[-1].size))
      add_weight(samples, count);
    const Weight length = end - block;
    const Weight each = ((std::min(samples, INT64_MAX / 2 / scale) * scale) + length - 1) / length;
    for (; block != end; ++block) block->executions = each;
  }
}

}  // namespace

std::vector<ExecutedFunction> count_instructions(const ProfiledBinary& profiled) {
  const ElfFile& program = *profiled.binary.files().program;
  // ARM's 32-bit code mixes two instruction sets with data.
  if (!can_disassemble(program.machine()) || program.machine() == EM_ARM) {
    throw Error::in_file(program.path(), "a compiler's profile takes code for x86 or AArch64");
  }
  const ExecutionCounts& counts = profiled.counts;
  std::map<uint64_t, const Symbol*> symbols;
  const auto add = [&](uint64_t address) {
    if (const Symbol* symbol = profiled.binary.symbol_at(address)) symbols[symbol->start] = symbol;
  };
  for (const auto& [ends, count] : counts.runs) add(ends.first);
  for (const auto& [address, count] : counts.samples) add(address);

  std::vector<ExecutedFunction> functions;
  functions.reserve(symbols.size());
  for (const auto& [start, symbol] : symbols) functions.push_back({symbol});
  parallel_for(profiled.jobs, functions.size(), [&](size_t index) {
    auto& [symbol, code] = functions[index];
    const std::string_view bytes = program.bytes_at(symbol->start, symbol->end - symbol->start);
    for (Instruction& each : disassemble(bytes, symbol->start, {program.machine()})) {
      each.text = {};
      code.push_back({std::move(each)});
    }
    mark_blocks(code, *symbol, counts);
    counts.samples.empty() ? count_runs(code, *symbol, counts) : spread_samples(code, counts);
  });
  return functions;
}

}  // namespace proflens
