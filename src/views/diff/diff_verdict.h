// The gate's verdict and the odd runs in words, for every format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/diff/difference.h"

namespace proflens {

// Makes a name from an input safe for the format.
using QuoteName = std::string (*)(std::string_view);

// These two need a gate. The first holds nothing from the inputs.
std::string gate_verdict(const Difference& difference);
// "passed", "failed" or "cannot_tell".
std::string verdict_key(const Difference& difference);

// A sentence for each odd run, and one for weight that only moved.
std::vector<std::string> diff_notes(const Difference& difference, QuoteName quote);

}  // namespace proflens
