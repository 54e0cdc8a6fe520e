#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "disasm/disassembler.h"

namespace proflens {

// A sampled address starts an instruction. So a bucket counts for the first instruction that starts
// in it, else for the one that holds it. Null if there is neither.
template <class Counted>
Counted* instruction_for(std::vector<Counted>& instructions, uint64_t address, uint64_t width) {
  const auto next = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  if (next != instructions.end() && next->address - address < std::max<uint64_t>(width, 1))
    return &*next;
  if (next == instructions.begin()) return nullptr;
  Counted& before = *(next - 1);
  return address - before.address < before.size ? &before : nullptr;
}

}  // namespace proflens
