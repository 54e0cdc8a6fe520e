#include "views/timeline/episodes.h"

#include <algorithm>
#include <map>

#include "exec/parallel.h"
#include "exec/timings.h"
#include "views/timeline/bursts.h"
#include "views/timeline/episode_search.h"

namespace proflens {
namespace {

uint64_t median_time(std::vector<uint64_t> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// An episode may be missed now and then, so most gaps must be near the median, and not all.
uint64_t period_of(std::span<const Episode> episodes) {
  if (episodes.size() < 3) return 0;
  std::vector<uint64_t> gaps;
  for (size_t at = 1; at < episodes.size(); ++at)
    gaps.push_back(episodes[at].start - episodes[at - 1].start);
  const uint64_t usual = median_time(gaps);
  const auto count = gaps.size();
  std::erase_if(
      gaps, [&](uint64_t gap) { return std::max(gap, usual) - std::min(gap, usual) > usual / 5; });
  if (3 * gaps.size() < 2 * count) return 0;
  uint64_t sum = 0;
  for (const uint64_t gap : gaps) sum += gap;
  return sum / gaps.size();
}

void weigh_group(EpisodeGroup& group, SubjectId subject, const Observations& observations,
                 Weight subject_total, Weight total) {
  Weight inside = 0;
  Weight total_inside = 0;
  for (Episode& episode : group.episodes) {
    const std::span during(
        std::ranges::lower_bound(observations.all, episode.start, {}, &Observation::time),
        std::ranges::upper_bound(observations.all, episode.end, {}, &Observation::time));
    for (const Observation& observation : during) {
      add_weight(episode.total, observation.weight);
      const auto subjects = observations.subjects_of(observation);
      if (std::ranges::find(subjects, subject) != subjects.end())
        add_weight(episode.weight, observation.weight);
    }
    add_weight(inside, episode.weight);
    add_weight(total_inside, episode.total);
    if (observations.step > 0) episode.end += observations.step - 1;
  }
  group.percent_inside = percent_of(inside, total_inside);
  group.percent_outside = percent_of(subject_total - inside, total - total_inside);
  group.excess = static_cast<double>(inside) -
                 (group.percent_outside / 100 * static_cast<double>(total_inside));
  group.period = period_of(group.episodes);
}

std::vector<EpisodeGroup> grouped(std::vector<Candidate> candidates,
                                  const Observations& observations, unsigned jobs) {
  if (candidates.empty()) return {};
  std::map<SubjectId, size_t> places;
  std::vector<SubjectId> subjects;
  std::vector<EpisodeGroup> groups;
  for (Candidate& candidate : candidates) {
    const auto [place, is_new] = places.try_emplace(candidate.subject, groups.size());
    if (is_new) {
      groups.push_back({observations.subjects[candidate.subject]});
      subjects.push_back(candidate.subject);
    }
    groups[place->second].episodes.push_back(
        {candidate.start, candidate.end, std::move(candidate.threads)});
  }

  std::vector<Weight> of_list(observations.lists.size());
  Weight total = 0;
  for (const Observation& observation : observations.all) {
    add_weight(of_list[observation.list], observation.weight);
    add_weight(total, observation.weight);
  }
  std::vector<IdVector<SubjectId, Weight>> totals(observations.memory.size());
  parallel_ranges(static_cast<unsigned>(totals.size()), of_list.size(),
                  [&](size_t part, size_t begin, size_t end) {
                    totals[part].resize(observations.subjects.size());
                    for (size_t list = begin; list < end; ++list) {
                      for (const SubjectId subject : observations.lists[list])
                        add_weight(totals[part][subject], of_list[list]);
                    }
                  });
  parallel_for(jobs, groups.size(), [&](size_t at) {
    Weight subject_total = 0;
    for (const auto& part : totals) add_weight(subject_total, part[subjects[at]]);
    weigh_group(groups[at], subjects[at], observations, subject_total, total);
  });
  std::ranges::stable_sort(groups, std::greater{}, &EpisodeGroup::excess);
  return groups;
}

// Whether a wait at about the same time as an episode of running code was noted there.
bool note_stall(const Candidate& wait, const Subject& subject, std::span<EpisodeGroup> groups) {
  for (EpisodeGroup& group : groups) {
    for (Episode& episode : group.episodes) {
      const uint64_t start = std::max(wait.start, episode.start);
      const uint64_t end = std::min(wait.end, episode.end);
      if (start > end ||
          end - start < std::max(wait.end - wait.start, episode.end - episode.start) / 2)
        continue;
      if (episode.stalled && episode.stalled_threads >= wait.threads.size()) return true;
      episode.stalled = subject;
      episode.stalled_threads = wait.threads.size();
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<EpisodeGroup> find_episodes(const Profile& profile, unsigned jobs) {
  const Pass pass("episodes");
  const Observations running = observe_running(profile, jobs);
  std::vector<EpisodeGroup> groups = grouped(search_episodes(running, jobs), running, jobs);

  const Observations waiting = observe_waiting(profile);
  std::vector<Candidate> waits = search_episodes(waiting, jobs);
  std::erase_if(waits, [&](const Candidate& wait) {
    // Many threads in a brief wait are one sighting, and not many.
    return wait.end - wait.start < min_burst_hits * waiting.step ||
           note_stall(wait, waiting.subjects[wait.subject], groups);
  });
  std::ranges::move(grouped(std::move(waits), waiting, jobs), std::back_inserter(groups));
  return groups;
}

}  // namespace proflens
