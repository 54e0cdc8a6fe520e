#pragma once

#include <functional>
#include <span>
#include <vector>

#include "unwind/unwind_tables.h"

namespace proflens {

// At a run-time address.
using RuleLookup = std::function<const UnwindRule&(uint64_t address)>;

// Goes on from the end of an unwound chain with the kernel's walk of frame pointers, which needs no
// copy. That walk skips the caller of a function that has no frame pointer, or goes astray there.
// So it is followed only if it has agreed with the chain so far, and only through functions that
// have one.
void extend_by_frame_pointers(std::vector<uint64_t>& chain, std::span<const uint64_t> walk,
                              const Arch& arch, const RuleLookup& rule_at);

}  // namespace proflens
