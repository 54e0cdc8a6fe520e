#pragma once

#include "base/diagnostics.h"
#include "model/summary.h"

namespace proflens {

// Says so if a listing's self weights fall short of its total, and what follows from that.
void note_short_listing(const Summary& listing, std::string_view consequence,
                        Diagnostics& diagnostics);

}  // namespace proflens
