// What the search for episodes looks at: a profile's samples, or the states of its waiting threads
// at regular moments, each with the things that it is a sighting of.
#pragma once

#include <span>
#include <vector>

#include "base/arena.h"
#include "model/profile.h"
#include "model/waits.h"

namespace proflens {

enum class SubjectId : uint32_t {};

// What may be more frequent in an episode: a function anywhere in the stack, a function as the
// leaf, or a function's waits for one reason.
struct Subject {
  StringId function{};
  bool is_self = false;
  WaitReason wait = WaitReason::none;
  bool is_own_code = false;
};

struct Observation {
  uint64_t time = 0;
  Weight weight = 0;
  ThreadId thread{};
  uint32_t list = 0;  // of its subjects
};

struct Observations {
  std::vector<Observation> all;  // in order of time
  uint64_t step = 0;             // the time that each lasts, if they are regular
  IdVector<SubjectId, Subject> subjects;
  std::vector<std::span<const SubjectId>> lists;  // each has a subject once, innermost first
  std::vector<Arena> memory;                      // of the lists

  std::span<const SubjectId> subjects_of(const Observation& observation) const {
    return lists[observation.list];
  }
};

Observations observe_running(const Profile& profile, unsigned jobs);
// A thread that runs, or is only preempted, is observed with no subject.
Observations observe_waiting(const Profile& profile);

}  // namespace proflens
