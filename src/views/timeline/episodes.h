// An episode is a span in which the profile differs from the rest of the run by more than sampling
// explains. bursts.h has the statistics.
#pragma once

#include <optional>
#include <vector>

#include "model/profile.h"
#include "views/timeline/observations.h"

namespace proflens {

struct Episode {
  uint64_t start = 0;  // on the samples' clock; both are inside
  uint64_t end = 0;
  std::vector<ThreadId> threads;
  Weight weight = 0;  // of its function
  Weight total = 0;   // of all threads in that time
  // In an episode of running code: the wait that other threads were caught in meanwhile.
  std::optional<Subject> stalled;
  size_t stalled_threads = 0;
};

// The episodes that one function explains.
struct EpisodeGroup {
  Subject subject;
  std::vector<Episode> episodes;  // in order of time
  // For code that runs, these are shares of the running time, and for a wait, of all threads' time.
  double percent_inside = 0;
  double percent_outside = 0;  // outside all of these episodes
  uint64_t period = 0;         // 0 unless at least three come at regular times
  double excess = 0;           // the weight that its function has over its usual share
};

// Code that ran before waits, and of each the greatest excess first. The profile needs its samples.
std::vector<EpisodeGroup> find_episodes(const Profile& profile, unsigned jobs);

}  // namespace proflens
