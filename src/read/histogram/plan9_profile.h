// The files of kprof and tprof: a counter for each few bytes of text. Their headers lie on top of
// the first counters, where no code is.
#pragma once

#include <optional>

#include "base/diagnostics.h"
#include "io/input.h"
#include "symbolize/histogram.h"

namespace proflens {

enum class Plan9Layout : uint8_t { kprof, inferno, tprof };

struct Plan9Profile {
  Plan9Layout layout;
  Histogram histogram;
  uint64_t base = 0;  // the address of word 0
  // As the header has them. In a copy made while counting, the buckets may be a little ahead.
  Weight total = 0;
  Weight outside = 0;
  int64_t microseconds_per_count = 0;

  // What the tables' percents are of.
  Weight whole() const { return total > outside ? total - outside : histogram.in_functions(); }
};

struct Plan9Reading {
  std::optional<Plan9Layout> layout;  // if empty, one of kprof's two is detected
  std::optional<uint64_t> base;
  Histogram::Detail detail = Histogram::Detail::functions;
};

// The likeliest layout of a file that has no magic number; empty if it is none of them.
std::optional<Plan9Layout> guess_plan9_layout(Input& input);

Plan9Profile read_plan9_profile(Input& input, ProgramText text, const Plan9Reading& reading,
                                Diagnostics& diagnostics);

}  // namespace proflens
