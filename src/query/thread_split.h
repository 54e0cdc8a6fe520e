// Keeps threads apart in formats that have no field for them.
#pragma once

#include <optional>

#include "model/profile.h"

namespace proflens {

enum class ThreadSplit : uint8_t { none, comm, pid, tid };

// Nothing for a word other than "comm", "pid" and "tid".
std::optional<ThreadSplit> thread_split_named(std::string_view word);

// Both throw if the profile does not say which thread a sample came from.
// Adds the label "comm", then "pid" and "tid" as far as `split` goes.
void split_by_labels(Profile& profile, ThreadSplit split);
// Adds a root frame: COMM, COMM-PID or COMM-PID/TID, as stackcollapse-perf.pl names it.
void split_by_root_frames(Profile& profile, ThreadSplit split);

}  // namespace proflens
