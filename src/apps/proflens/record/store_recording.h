// `record --store`: recordings that go into a fleet store, once or at intervals.
#pragma once

#include "apps/proflens/record/record_flags.h"
#include "base/diagnostics.h"
#include "cli/held_child.h"

namespace proflens {

// Returns the exit code. A recording that the store does not take is kept, and named.
int record_to_store(RecordRequest request, HeldChild* child,
                    const std::vector<std::string>& command_line, Diagnostics& diagnostics);

}  // namespace proflens
