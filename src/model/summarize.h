#pragma once

#include <cstdint>

#include "model/profile.h"
#include "model/summary.h"

namespace proflens {

// What makes two frames one entry.
enum class Granularity : uint8_t {
  function,  // name, source file and module
  line,      // those and the line
  module,
};

// The chosen measure. A recording's period is named after its event, if there is only one.
Measure shown_measure(const Profile& profile);

// Sums the profile's chosen measure. Inlined frames count as calls. Entries come in a fixed order.
Summary summarize(const Profile& profile, Granularity granularity = Granularity::function,
                  bool with_calls = false, unsigned jobs = 1);

}  // namespace proflens
