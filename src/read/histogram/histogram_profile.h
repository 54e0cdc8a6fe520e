#pragma once

#include <span>
#include <string>

#include "model/profile.h"
#include "read/format.h"
#include "symbolize/histogram.h"

namespace proflens {

// What one count of a histogram, which becomes one sample, stands for.
struct CountMeaning {
  int64_t nanoseconds = 0;  // 0 when unknown
  bool in_kernel = false;
};

struct CallArc {
  uint64_t from = 0;  // in the caller
  uint64_t to = 0;    // in the callee
  Weight calls = 0;
};

// One row for each share of a histogram that has kept them.
// Arcs become stacks of two frames, which weigh nothing but a sample type of their own, "calls".
Profile histogram_profile(const Histogram& histogram, const CountMeaning& meaning,
                          const ReadContext& context, std::span<const CallArc> arcs = {});

}  // namespace proflens
