#pragma once

#include "load/loader.h"

namespace proflens {

// For a view of what happened when: a profile with its single samples and threads. A recording that
// has waits is weighed by elapsed time, unless the options choose an event. Throws if the input has
// no times.
Profile load_timed_profile(const InputSource& input, LoadOptions options, ReadOptions read_options,
                           Diagnostics& diagnostics);

// The frames among which episodes are sought.
inline ReadOptions episode_read_options() {
  return {.addresses = false, .inlines = true, .inlines_only_unwound = true};
}

}  // namespace proflens
