#pragma once

#include <cstdint>

#include "model/profile.h"
#include "model/summary.h"

namespace proflens {

// What makes two frames one entry.
enum class Granularity : uint8_t {
  function,  // name, source file and module
  line,      // those and the line
  address,   // those and the address
  file,
  module,
};

// Sums the profile's chosen measure. Inlined frames count as calls. Entries come in a fixed order.
Summary summarize(const Profile& profile, Granularity granularity = Granularity::function,
                  bool with_calls = false);

}  // namespace proflens
