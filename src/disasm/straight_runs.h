#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "disasm/disassembler.h"

namespace proflens {

// The indexes of the first and last instruction of a run that a branch stack tells of. Nothing if
// they cannot have run in a row, as when an interrupt came between the two branches.
template <class Instructions>
std::optional<std::pair<size_t, size_t>> straight_run(const Instructions& code, uint64_t first,
                                                      uint64_t last) {
  const auto start = std::ranges::lower_bound(code, first, {}, &Instruction::address);
  if (start == code.end() || start->address != first) return std::nullopt;
  const auto end = std::find_if(start, code.end(), [&](const Instruction& each) {
    return each.address >= last || each.flow == Flow::jump || each.flow == Flow::exit;
  });
  if (end == code.end() || end->address != last) return std::nullopt;
  return std::pair<size_t, size_t>(start - code.begin(), end - code.begin());
}

}  // namespace proflens
