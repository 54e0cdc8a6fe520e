#pragma once

#include <optional>
#include <string_view>

#include "unwind/machine_state.h"

namespace proflens {

// The value of a DWARF expression, which starts with `cfa` on its stack if that is given.
// Nothing if it is damaged, does not end, or needs a register or memory that was not saved. In
// the last case, `unsaved_address` gets the address.
std::optional<uint64_t> evaluate_expression(std::string_view expression, const Registers& registers,
                                            const StackDump& memory,
                                            std::optional<uint64_t> cfa = std::nullopt,
                                            std::optional<uint64_t>* unsaved_address = nullptr);

}  // namespace proflens
