#pragma once

#include <optional>
#include <vector>

#include "views/timeline/observations.h"

namespace proflens {

// A span in which one subject is more frequent than chance explains.
struct Candidate {
  uint64_t start = 0;  // the times of its first and last observation
  uint64_t end = 0;
  double score = 0;
  std::optional<ThreadId> thread;  // if it was found in that thread's observations alone
  SubjectId subject{};             // the one that explains it best
  std::vector<SubjectId> nearly_as_good;
  std::vector<ThreadId> threads;  // in which the subject is more frequent, the most first
};

// In all threads together, and in each by itself, where the others would dilute it. Of candidates
// that tell the same story, only the strongest stays. In order of time.
std::vector<Candidate> search_episodes(const Observations& observations, unsigned jobs);

}  // namespace proflens
