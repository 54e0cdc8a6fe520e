#pragma once

#include <functional>
#include <span>
#include <vector>

#include "unwind/unwind_tables.h"

namespace proflens {

enum class FramePointer : uint8_t { kept, absent, no_code };

// At the instruction that has this rule.
FramePointer frame_pointer_under(const UnwindRule& rule, const Arch& arch, bool is_go);

// Goes on from the end of an unwound chain with the kernel's walk of frame pointers, which needs no
// copy, and follows Go from one stack to another. That walk skips the caller of a function that has
// no frame pointer, or goes astray there. So it is followed only if it has agreed with the chain so
// far, and only through functions that have one.
void extend_by_frame_pointers(
    std::vector<uint64_t>& chain, std::span<const uint64_t> walk,
    const std::function<FramePointer(uint64_t address)>& frame_pointer_at);

}  // namespace proflens
