#pragma once

#include "unwind/frame_rules.h"
#include "unwind/frame_section.h"

namespace proflens {

// Runs an entry's call frame instructions up to an address in it. Throws Error if they are damaged.
FrameRules run_frame_program(const FrameSection& section, const FrameEntry& entry,
                             uint64_t link_address);

}  // namespace proflens
