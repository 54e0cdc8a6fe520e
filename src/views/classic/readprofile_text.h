#pragma once

#include "io/output.h"
#include "symbolize/histogram.h"
#include "views/classic/histogram_rows.h"

namespace proflens {

struct ReadprofileStyle {
  bool addresses = false;        // -v
  bool all = false;              // -a
  bool buckets_only = false;     // -b
  bool with_buckets = false;     // -s
  bool like_util_linux = false;  // its buckets, and sums that wrap at 32 bits
  // -v -v: the instructions of each function that has more ticks than the limit.
  const InstructionTicks* instructions = nullptr;
  Weight instruction_limit = 0;
};

// `words` are those of /proc/profile, which `histogram` was made from.
void write_readprofile(Output& out, const Histogram& histogram, const CounterWords& words,
                       const ReadprofileStyle& style);

}  // namespace proflens
