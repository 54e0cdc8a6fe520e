#include "views/timeline/observations.h"

#include <algorithm>
#include <array>

#include "base/arena.h"
#include "base/hash.h"
#include "exec/parallel.h"
#include "query/frames.h"
#include "query/own_code.h"

namespace proflens {
namespace {

// Functions of one name are one, as in `top`.
class SubjectNumbers {
 public:
  SubjectNumbers(const Profile& profile, Observations& observations)
      : profile_(profile), observations_(observations), own_code_(profile) {}

  SubjectId of(FunctionId function, bool is_self, WaitReason wait = WaitReason::none) {
    const StringId name = profile_.functions[function].name;
    const auto [entry, is_new] =
        ids_.try_emplace({index_of(name), (2 * index_of(wait)) + (is_self ? 1 : 0)});
    if (is_new)
      entry->second = observations_.subjects.add({name, is_self, wait, own_code_.has(function)});
    return entry->second;
  }
  const OwnCode& own_code() const { return own_code_; }

 private:
  const Profile& profile_;
  Observations& observations_;
  OwnCode own_code_;
  HashMap<std::array<uint64_t, 2>, SubjectId> ids_;
};

// The time between two moments at which what lasts is looked at.
uint64_t observation_step(const Profile& profile) {
  constexpr uint64_t min_step = 1'000'000;
  constexpr double max_observations = 1e6;
  double thread_time = 0;
  for (const TimedSample& sample : profile.samples)
    thread_time += static_cast<double>(sample.weight);
  return std::max(min_step, static_cast<uint64_t>(thread_time / max_observations));
}

template <class ListOfRow>
void observe_at_steps(const Profile& profile, uint64_t step, const ListOfRow& list_for,
                      Observations& observations) {
  for (const TimedSample& sample : profile.samples) {
    const uint64_t to_next_moment = (step - (sample.time % step)) % step;
    for (uint64_t into = to_next_moment; std::cmp_less(into, sample.weight); into += step) {
      observations.all.push_back(
          {sample.time + into, static_cast<Weight>(step), sample.thread, list_for(sample.row)});
    }
  }
  std::ranges::stable_sort(observations.all, {}, &Observation::time);
}

}  // namespace

Observations observe_running(const Profile& profile, unsigned jobs) {
  Observations observations;
  SubjectNumbers numbers(profile, observations);
  IdVector<FunctionId, std::array<SubjectId, 2>> of_function;
  for (const FunctionId id : profile.functions.ids()) {
    // That more was done under `main` explains nothing.
    const SubjectId anywhere =
        starts_threads(profile.name_of(id)) ? no_id<SubjectId> : numbers.of(id, false);
    of_function.add({anywhere, numbers.of(id, true)});
  }
  const FrameView frames(profile);
  const auto of_frame = frames.map(std::array<SubjectId, 2>{},
                                   [&](FrameId id) { return of_function[frames[id].function]; });

  // A stack's list has the stack's number.
  constexpr size_t stacks_per_thread = 4096;
  observations.lists.resize(profile.stacks.size());
  observations.memory.resize(threads_for(profile.stacks.size(), stacks_per_thread, jobs));
  const auto list_stacks = [&](size_t part, size_t begin, size_t end) {
    IdVector<SubjectId, size_t> seen_in(observations.subjects.size(), SIZE_MAX);
    std::vector<SubjectId> list;
    for (size_t stack = begin; stack < end; ++stack) {
      list.clear();
      bool is_leaf = true;
      frames.for_each(profile.stacks[id_at<StackId>(stack)], [&](FrameId frame) {
        const auto [anywhere, as_leaf] = of_frame[frame];
        if (anywhere != no_id<SubjectId> && std::exchange(seen_in[anywhere], stack) != stack)
          list.push_back(anywhere);
        if (std::exchange(is_leaf, false)) list.push_back(as_leaf);
      });
      observations.lists[stack] = observations.memory[part].copy<SubjectId>(list);
    }
  };
  parallel_ranges(static_cast<unsigned>(observations.memory.size()), profile.stacks.size(),
                  list_stacks);

  const Waits waits(profile);
  // A trace's slices are no samples, so they are sampled here.
  if (!waits.any() && profile.intervals.size() == profile.samples.size()) {
    const auto list_for = [&](RowId row) { return static_cast<uint32_t>(profile.rows[row].stack); };
    observe_at_steps(profile, observation_step(profile), list_for, observations);
    return observations;
  }
  reserve_in_huge_pages(observations.all, profile.samples.size());
  for (const TimedSample& sample : profile.samples) {
    if (waits.any() && waits.is_wait(sample.row)) continue;
    observations.all.push_back({sample.time, sample.weight, sample.thread,
                                static_cast<uint32_t>(profile.rows[sample.row].stack)});
  }
  return observations;
}

Observations observe_waiting(const Profile& profile) {
  Observations observations;
  const Waits waits(profile);
  if (!waits.any()) return observations;
  observations.step = observation_step(profile);

  SubjectNumbers numbers(profile, observations);
  constexpr uint32_t without_subject = 0;
  observations.lists.emplace_back();
  Arena& memory = observations.memory.emplace_back();
  HashMap<RowId, uint32_t> list_of_row;
  const auto list_for = [&](RowId row) {
    const WaitFacts& wait = waits.of(row);
    if (wait.reason == WaitReason::none || wait.reason == WaitReason::preempted || wait.is_idle)
      return without_subject;
    const auto [entry, is_new] = list_of_row.try_emplace(row, without_subject);
    const FunctionId function =
        is_new ? numbers.own_code().innermost_function(profile.stack_of(row)) : no_id<FunctionId>;
    if (function != no_id<FunctionId>) {
      const SubjectId subject = numbers.of(function, true, wait.reason);
      entry->second = static_cast<uint32_t>(observations.lists.size());
      observations.lists.emplace_back(memory.copy(std::span(&subject, 1)));
    }
    return entry->second;
  };
  observe_at_steps(profile, observations.step, list_for, observations);
  return observations;
}

}  // namespace proflens
