// The gate's verdict and the odd runs in words, for every format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/prose.h"
#include "views/diff/difference.h"

namespace proflens {

// These three need a gate. The verdict is "Gate failed: " or the like, and the reason.
std::string gate_verdict(const Difference& difference, QuoteName quote);
std::string gate_reason(const Difference& difference, QuoteName quote);
// "passed", "failed" or "cannot_tell".
std::string verdict_key(const Difference& difference);

// A sentence for each odd run, and for what else qualifies the figures.
std::vector<std::string> diff_notes(const Difference& difference, QuoteName quote);

}  // namespace proflens
