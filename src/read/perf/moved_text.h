// To save misses in the TLB, a program may copy its text to huge pages at the same address, as
// node, HHVM and BOLT's output do. The kernel then reports anonymous memory, like a JIT's:
//
//   recorded from the start    [text of app                    ]    and then
//                                     [anonymous      ]
//   attached later             [app  ][anonymous      ][app    ]
//
// But no record tells of an unmapping, so a JIT may as well have taken the place of a library that
// was unloaded. Only what a JIT would not do by chance counts as moved text.
#pragma once

#include "read/perf/memory_mappings.h"

namespace proflens {

bool may_hold_moved_text(const MapRecord& map);

// The mapping of the file whose text this memory holds a copy of; null if it is no such copy.
const MemoryMapping* text_moved_to(const MapRecord& anonymous, const AddressSpace& space);

// Whether such memory, just before a file's mapping, holds a copy of the text that comes before it.
bool continues_moved_text(const MemoryMapping& text, const MapRecord& anonymous);

}  // namespace proflens
