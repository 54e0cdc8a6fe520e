#include "views/timeline/episode_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/hash.h"
#include "exec/parallel.h"
#include "views/timeline/bursts.h"

namespace proflens {
namespace {

// What recurs within about twice this is the program's rhythm, and no episode.
constexpr uint64_t rhythm_ns = 128'000'000;
// What lasts for more of the time is the run's usual state.
constexpr double max_share_of_time = 0.6;

uint64_t overlap_of(const Candidate& left, const Candidate& right) {
  const uint64_t start = std::max(left.start, right.start);
  const uint64_t end = std::min(left.end, right.end);
  return start <= end ? end - start + 1 : 0;
}

// Keeps a candidate unless stronger ones that are `related` to it cover half of it. One that is
// over ten times as long does not count: a pause is news even within a long phase.
template <class Related>
std::vector<Candidate> strongest_of(std::vector<Candidate> candidates, const Related& related) {
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
  std::multimap<uint64_t, Candidate> by_end;
  for (Candidate& candidate : candidates) {
    const uint64_t length = candidate.end - candidate.start + 1;
    uint64_t covered = 0;
    for (auto other = by_end.lower_bound(candidate.start); other != by_end.end(); ++other) {
      if (other->first > candidate.end && (other->first - candidate.end) / 10 > length) break;
      const Candidate& stronger = other->second;
      if ((stronger.end - stronger.start) / 10 < length && related(stronger, candidate))
        covered += overlap_of(stronger, candidate);
    }
    if (covered <= length / 2) by_end.emplace(candidate.end, std::move(candidate));
  }
  std::vector<Candidate> kept;
  for (auto& [end, candidate] : by_end) kept.push_back(std::move(candidate));
  return kept;
}

// Some of the observations, in order of time, and where among them each subject is.
class Series {
 public:
  Series(const Observations& observations, std::vector<uint32_t> members,
         std::optional<ThreadId> thread)
      : observations_(observations), members_(std::move(members)), thread_(thread) {}

  // Where a program's rhythm hides all short episodes anyway, every eighth observation shows the
  // rest.
  std::vector<Candidate> search(double threshold, unsigned jobs) {
    constexpr uint32_t thinning = 8;
    constexpr uint32_t worth_thinning = 32768;
    if (size() >= worth_thinning) {
      std::vector<uint32_t> some;
      for (uint32_t position = 0; position < size(); position += thinning)
        some.push_back(members_[position]);
      Series thinned(observations_, std::move(some), thread_);
      thinned.list_hits();
      const double rhythm =
          threshold_for_rhythm(thinned.hits_, thinned.size(), thinned.stretch_length());
      if (rhythm > burst_score(min_burst_hits, min_burst_hits, min_burst_hits, thinned.size())) {
        std::vector<Candidate> found = thinned.candidates(threshold + rhythm, jobs);
        for (Candidate& candidate : found) candidate.score *= thinning;
        return found;
      }
    }
    list_hits();
    const auto is_suspect = [&](Hits hits) { return has_burst(hits, size(), threshold); };
    if (std::ranges::none_of(hits_, is_suspect)) return {};
    return candidates(threshold + threshold_for_rhythm(hits_, size(), stretch_length()), jobs);
  }

 private:
  std::vector<Candidate> candidates(double threshold, unsigned jobs) const {
    std::vector<std::vector<Candidate>> found(hits_.size());
    parallel_for(jobs, hits_.size(),
                 [&](size_t at) { found[at] = candidates_in(hits_[at], threshold); });
    std::vector<Candidate> all;
    for (const std::vector<Candidate>& some : found)
      all.insert(all.end(), some.begin(), some.end());
    all = strongest_of(std::move(all), [](const Candidate&, const Candidate&) { return true; });
    parallel_for(jobs, all.size(), [&](size_t at) { explain(all[at]); });
    return all;
  }

  uint32_t size() const { return static_cast<uint32_t>(members_.size()); }
  const Observation& at(uint32_t position) const { return observations_.all[members_[position]]; }

  void list_hits() {
    counts_.resize(observations_.subjects.size());
    for (uint32_t position = 0; position < size(); ++position) {
      for (const SubjectId subject : observations_.subjects_of(at(position))) ++counts_[subject];
    }
    const auto can_burst = [&](uint32_t count) {
      return count >= min_burst_hits && count < size() - (size() / 100);
    };
    size_t total = 0;
    for (const uint32_t count : counts_) total += can_burst(count) ? count : 0;
    reserve_in_huge_pages(positions_, total);
    positions_.resize(total);
    IdVector<SubjectId, uint32_t*> next(counts_.size());
    uint32_t* free = positions_.data();
    for (const SubjectId subject : counts_.ids()) {
      if (!can_burst(counts_[subject])) continue;
      next[subject] = free;
      hits_.emplace_back(free, counts_[subject]);
      free += counts_[subject];
    }
    for (uint32_t position = 0; position < size(); ++position) {
      for (const SubjectId subject : observations_.subjects_of(at(position))) {
        if (next[subject] != nullptr) *next[subject]++ = position;
      }
    }
  }

  uint32_t stretch_length() const {
    constexpr double fewest = 32;
    constexpr double most = 16384;
    double busy_ns = 1;
    for (uint32_t position = 1; position < size(); ++position) {
      busy_ns +=
          static_cast<double>(std::min(at(position).time - at(position - 1).time, rhythm_ns));
    }
    const double in_rhythm = std::clamp(size() * (rhythm_ns / busy_ns), fewest, most);
    return std::min(static_cast<uint32_t>(in_rhythm), std::max(size() / 16, min_burst_hits));
  }

  std::vector<Candidate> candidates_in(Hits hits, double threshold) const {
    std::vector<Candidate> found;
    double time = 0;
    for (const Burst& burst : find_bursts(hits, size(), threshold)) {
      found.push_back({at(burst.first).time, at(burst.last).time, burst.score, thread_});
      time += static_cast<double>(found.back().end - found.back().start);
    }
    const auto whole = static_cast<double>(at(size() - 1).time - at(0).time);
    return time < max_share_of_time * whole ? found : std::vector<Candidate>();
  }

  std::span<const uint32_t> members_in(const Candidate& candidate) const {
    const auto time_of = [&](uint32_t member) { return observations_.all[member].time; };
    return {std::ranges::lower_bound(members_, candidate.start, {}, time_of),
            std::ranges::upper_bound(members_, candidate.end, {}, time_of)};
  }

  // A function's callers burst with it. Of those that score about as well, the innermost says most.
  void explain(Candidate& candidate) const {
    struct Seen {
      double hits = 0;
      double depths = 0;
      double score = 0;
    };
    const std::span<const uint32_t> inside = members_in(candidate);
    HashMap<SubjectId, Seen> seen;
    for (const uint32_t member : inside) {
      double depth = 0;
      for (const SubjectId subject : observations_.subjects_of(observations_.all[member])) {
        Seen& its = seen[subject];
        ++its.hits;
        its.depths += depth++;
      }
    }
    double best = 0;
    for (auto& [subject, its] : seen) {
      its.score =
          burst_score(its.hits, static_cast<double>(inside.size()), counts_[subject], size());
      best = std::max(best, its.score);
    }
    for (const auto& [subject, its] : seen) {
      if (its.score >= 0.75 * best) candidate.nearly_as_good.push_back(subject);
    }
    candidate.subject = std::ranges::min(candidate.nearly_as_good, {}, [&](SubjectId subject) {
      const Seen& its = seen.at(subject);
      return std::tuple(its.score < 0.9 * best, !observations_.subjects[subject].is_own_code,
                        its.depths / its.hits, subject);
    });
    const double outside = (counts_[candidate.subject] - seen.at(candidate.subject).hits) /
                           static_cast<double>(size() - inside.size() + 1);
    candidate.threads = threads_with_more(candidate.subject, inside, outside);
  }

  std::vector<ThreadId> threads_with_more(SubjectId subject, std::span<const uint32_t> inside,
                                          double usual_share) const {
    std::map<ThreadId, std::pair<double, double>> hits_and_expected;
    for (const uint32_t member : inside) {
      const Observation& observation = observations_.all[member];
      auto& [hits, expected] = hits_and_expected[observation.thread];
      hits +=
          static_cast<double>(std::ranges::count(observations_.subjects_of(observation), subject));
      expected += usual_share;
    }
    std::vector<std::pair<double, ThreadId>> ranked;
    for (const auto& [thread, counts] : hits_and_expected) {
      const auto [hits, expected] = counts;
      ranked.emplace_back(expected + (3 * std::sqrt(expected)) - hits, thread);
    }
    std::ranges::sort(ranked);
    std::vector<ThreadId> threads;
    for (const auto& [shortfall, thread] : ranked) {
      if (shortfall < 0 || threads.empty()) threads.push_back(thread);
    }
    return threads;
  }

  const Observations& observations_;
  std::vector<uint32_t> members_;
  std::optional<ThreadId> thread_;
  IdVector<SubjectId, uint32_t> counts_;
  std::vector<uint32_t> positions_;
  std::vector<Hits> hits_;  // of the subjects that could have a burst
};

// Where two functions explain a recurring episode about equally, chance should not pick each time.
void agree_on_subjects(std::vector<Candidate>& candidates) {
  HashMap<SubjectId, size_t> votes;
  for (const Candidate& candidate : candidates) ++votes[candidate.subject];
  for (Candidate& candidate : candidates) {
    for (const SubjectId other : candidate.nearly_as_good) {
      const auto rank = [&](SubjectId subject) { return std::pair(votes[subject], subject); };
      if (rank(other) > rank(candidate.subject)) candidate.subject = other;
    }
  }
}

// Threads that each had the same episode had one together.
std::vector<Candidate> joined_across_threads(std::vector<Candidate> candidates) {
  std::ranges::stable_sort(candidates, {}, &Candidate::start);
  std::vector<Candidate> joined;
  HashMap<SubjectId, size_t> latest;
  for (Candidate& candidate : candidates) {
    const auto [entry, is_new] = latest.try_emplace(candidate.subject, joined.size());
    if (is_new || joined[entry->second].end < candidate.start) {
      entry->second = joined.size();
      joined.push_back(std::move(candidate));
      continue;
    }
    Candidate& earlier = joined[entry->second];
    earlier.end = std::max(earlier.end, candidate.end);
    earlier.score = std::max(earlier.score, candidate.score);
    for (const ThreadId thread : candidate.threads) {
      if (std::ranges::count(earlier.threads, thread) == 0) earlier.threads.push_back(thread);
    }
  }
  return joined;
}

}  // namespace

std::vector<Candidate> search_episodes(const Observations& observations, unsigned jobs) {
  const std::vector<Observation>& all = observations.all;
  if (all.size() < size_t{2} * min_burst_hits) return {};
  std::map<ThreadId, std::vector<uint32_t>> of_thread;
  uint64_t sightings = 0;
  for (uint32_t at = 0; at < all.size(); ++at) {
    of_thread[all[at].thread].push_back(at);
    sightings += observations.subjects_of(all[at]).size();
  }
  std::vector<uint32_t> everything(all.size());
  std::iota(everything.begin(), everything.end(), 0);
  std::vector<std::pair<std::optional<ThreadId>, std::vector<uint32_t>>> series;
  series.emplace_back(std::nullopt, std::move(everything));
  for (auto& [thread, members] : of_thread) {
    const bool is_diluted = members.size() < all.size() - (all.size() / 4);
    if (is_diluted && members.size() >= size_t{2} * min_burst_hits)
      series.emplace_back(thread, std::move(members));
  }

  const double threshold = independent_threshold(sightings);
  std::vector<std::vector<Candidate>> found(series.size());
  parallel_for(jobs, series.size(), [&](size_t at) {
    found[at] = Series(observations, std::move(series[at].second), series[at].first)
                    .search(threshold, jobs);
  });
  std::vector<Candidate> candidates;
  for (std::vector<Candidate>& some : found)
    std::ranges::move(some, std::back_inserter(candidates));
  // When one thread does more of something, the share of all others' work falls, and the reverse.
  candidates =
      strongest_of(std::move(candidates), [](const Candidate& stronger, const Candidate& weaker) {
        return !weaker.thread || std::ranges::count(stronger.threads, *weaker.thread) > 0;
      });
  agree_on_subjects(candidates);
  return joined_across_threads(std::move(candidates));
}

}  // namespace proflens
