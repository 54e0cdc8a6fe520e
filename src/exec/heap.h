#pragma once

namespace proflens {

// Sets malloc up for a short run over much data. Call it before any thread starts.
void tune_heap();
// For a thread that will allocate much, since each has a heap of its own.
void tune_thread_heap();

}  // namespace proflens
