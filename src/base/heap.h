#pragma once

namespace proflens {

// Sets malloc up for a short run over much data. Call it before any thread starts.
void tune_heap();

}  // namespace proflens
