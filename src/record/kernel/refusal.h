#pragma once

#include <optional>

#include "base/error.h"
#include "perf_data/attribute.h"

namespace proflens {

// A perf_event_open() that failed.
struct Refusal {
  int error_number = 0;
  Attribute attribute;
  int32_t tid = 0;  // 0 for ourselves, -1 for a whole CPU
  std::optional<int> paranoia;
};

// Names the cause and the command that mends it.
Error explain_refusal(const Refusal& refusal);

}  // namespace proflens
