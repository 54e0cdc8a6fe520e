#include "views/timeline/bursts.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace proflens {
namespace {

constexpr double false_alarm_rate = 0.01;

// The log-likelihood ratio of the share seen against `share`.
double surprise(double hits, double length, double share) {
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  return term(hits, length * share) + term(length - hits, length * (1 - share));
}

// The best window, if it scores over `floor`. Windows begin and end at hits. Their sizes grow by a
// quarter, and they move by an eighth, which costs a few steps for each hit.
template <class Score>
Burst best_window(Hits hits, uint32_t min_hits, double share, double floor, const Score& score_of) {
  Burst best{.score = floor};
  for (size_t count = min_hits; count <= hits.size();
       count = count == hits.size() ? count + 1
                                    : std::min(hits.size(), count + ((count + 3) / 4))) {
    // With the hits fixed, the shortest window is the best.
    size_t shortest = 0;
    const auto length_at = [&](size_t at) { return hits[at + count - 1] - hits[at] + 1; };
    for (size_t at = 0; at + count <= hits.size(); at += 1 + (count / 8)) {
      if (length_at(at) < length_at(shortest)) shortest = at;
    }
    if (length_at(hits.size() - count) < length_at(shortest)) shortest = hits.size() - count;
    const auto seen = static_cast<double>(count);
    const double score =
        seen > share * length_at(shortest) ? score_of(seen, length_at(shortest)) : 0;
    if (score > best.score)
      best = {hits[shortest], hits[shortest + count - 1], static_cast<uint32_t>(count), score};
  }
  return best;
}

Burst strongest_burst(Hits hits, uint32_t sample_count, double threshold) {
  const auto all_hits = static_cast<double>(hits.size());
  return best_window(hits, min_burst_hits, all_hits / sample_count, threshold,
                     [&](double seen, double length) {
                       return burst_score(seen, length, all_hits, sample_count);
                     });
}

// The likeliest division into stretches of two shares, where each dense one costs `penalty`.
std::vector<Burst> segments(Hits hits, double inside, double outside, double penalty) {
  const double for_hit = std::log(inside / outside);
  const double for_miss = std::log((1 - inside) / (1 - outside));
  std::vector<uint32_t> opened_at(hits.size());  // the first hit of the best burst that ends here
  std::vector<bool> closes(hits.size());         // whether the best division so far ends with that
  double open = -HUGE_VAL;
  double closed = 0;
  for (uint32_t at = 0; at < hits.size(); ++at) {
    if (at > 0) open += for_miss * (hits[at] - hits[at - 1] - 1);
    opened_at[at] = open > closed - penalty ? opened_at[at - 1] : at;
    open = std::max(open, closed - penalty) + for_hit;
    closes[at] = open > closed;
    closed = std::max(closed, open);
  }
  std::vector<Burst> bursts;
  for (auto end = static_cast<uint32_t>(hits.size()); end > 0;) {
    if (!closes[--end]) continue;
    bursts.push_back({hits[opened_at[end]], hits[end], end - opened_at[end] + 1});
    end = opened_at[end];
  }
  std::ranges::reverse(bursts);
  return bursts;
}

// The strongest burst gives the two shares, and the bursts that those find give better ones.
std::vector<Burst> bursts_like(const Burst& strongest, Hits hits, uint32_t sample_count,
                               double threshold) {
  constexpr double max_share = 0.95;  // so that a few samples of something else end no burst
  constexpr int refits = 3;
  const auto all_hits = static_cast<double>(hits.size());
  std::vector<Burst> bursts{strongest};
  for (int refit = 0; refit < refits; ++refit) {
    double hits_inside = 0;
    double length = 0;
    for (const Burst& burst : bursts) {
      hits_inside += burst.hits;
      length += burst.length();
    }
    const double inside = std::min(hits_inside / length, max_share);
    const double outside = (all_hits - hits_inside + 1) / (sample_count - length + 2);
    if (outside >= inside) break;
    std::vector<Burst> found = segments(hits, inside, outside, threshold);
    if (found.empty()) break;
    bursts = std::move(found);
  }
  return bursts;
}

Hits hits_between(Hits hits, uint64_t first, uint64_t end) {
  return {std::ranges::lower_bound(hits, first), std::ranges::lower_bound(hits, end)};
}

// A short pause does not make two episodes of one.
std::vector<Burst> joined(std::span<const Burst> bursts, Hits hits) {
  std::vector<Burst> result;
  for (const Burst& burst : bursts) {
    if (result.empty() ||
        burst.first >
            uint64_t{result.back().last} + (std::min(result.back().length(), burst.length()) / 2)) {
      result.push_back(burst);
    }
    Burst& last = result.back();
    last.last = std::max(last.last, burst.last);
    last.hits =
        static_cast<uint32_t>(hits_between(hits, last.first, uint64_t{last.last} + 1).size());
  }
  return result;
}

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + (std::ssize(values) / 2));
  return values[values.size() / 2];
}

}  // namespace

double burst_score(double hits, double length, double all_hits, double all_samples) {
  const double share = all_hits / all_samples;
  if (hits <= share * length) return 0;
  return surprise(hits, length, share) + surprise(all_hits - hits, all_samples - length, share);
}

double independent_threshold(uint64_t hits_of_all_functions) {
  return std::log(static_cast<double>(hits_of_all_functions + 1) / false_alarm_rate);
}

double threshold_for_rhythm(std::span<const Hits> functions, uint32_t sample_count,
                            uint32_t stretch_length) {
  constexpr uint64_t max_stretches = 61;
  constexpr uint32_t min_hits = 4;
  const uint64_t stretch_count = sample_count / stretch_length;
  const uint64_t tried = std::min(stretch_count, max_stretches);
  std::vector<double> recorded(tried);
  std::vector<double> independent(tried);
  std::mt19937 chance(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): one input, one result
  std::vector<uint32_t> drawn;
  for (const Hits hits : functions) {
    const double share = static_cast<double>(hits.size()) / sample_count;
    const double log_of_miss = std::log1p(-share);
    for (uint64_t number = 0; number < tried; ++number) {
      const auto keep_best = [](double& best, Hits some, double usual) {
        const auto score = [&](double seen, double length) {
          return surprise(seen, length, usual);
        };
        best = best_window(some, min_hits, usual, best, score).score;
      };
      const uint64_t start = number * stretch_count / tried * stretch_length;
      const uint64_t end = start + stretch_length;
      if (const Hits own = hits_between(hits, start, end); own.size() >= min_hits) {
        // What is as dense on both sides is a long phase, and no rhythm.
        const size_t before =
            hits_between(hits, start - std::min<uint64_t>(start, stretch_length), start).size();
        const size_t after = hits_between(hits, end, end + stretch_length).size();
        keep_best(recorded[number], own,
                  std::max(share, static_cast<double>(std::min(before, after)) / stretch_length));
      }
      drawn.clear();
      const auto misses = [&] {
        return std::floor(std::log((static_cast<double>(chance()) + 1) * 0x1p-32) / log_of_miss);
      };
      for (double at = misses(); at < stretch_length; at += 1 + misses())
        drawn.push_back(static_cast<uint32_t>(at));
      keep_best(independent[number], drawn, share);
    }
  }
  // The highest of many stretches lies above a usual one by the logarithm of their number, in units
  // that are at most about half of a usual one's excess.
  const double excess = std::max(0.0, median_of(recorded) - median_of(independent));
  return excess * (1 + (std::log(static_cast<double>(stretch_count) / false_alarm_rate) / 2));
}

bool has_burst(Hits hits, uint32_t sample_count, double threshold) {
  return strongest_burst(hits, sample_count, threshold).hits > 0;
}

std::vector<Burst> find_bursts(Hits hits, uint32_t sample_count, double threshold) {
  const Burst strongest = strongest_burst(hits, sample_count, threshold);
  if (strongest.hits == 0) return {};
  std::vector<Burst> bursts = bursts_like(strongest, hits, sample_count, threshold);

  // A much weaker burst fits neither share. It shows once the others are cut out.
  std::vector<uint32_t> others;
  std::vector<uint32_t> shifts;  // for each of them, how many samples were cut out before it
  uint32_t cut = 0;
  auto next = bursts.begin();
  for (const uint32_t hit : hits) {
    for (; next != bursts.end() && next->last < hit; ++next) cut += next->length();
    if (next != bursts.end() && hit >= next->first) continue;
    others.push_back(hit - cut);
    shifts.push_back(cut);
  }
  for (; next != bursts.end(); ++next) cut += next->length();
  if (const Burst weaker = strongest_burst(others, sample_count - cut, threshold);
      weaker.hits > 0) {
    const auto shift_of = [&](uint32_t hit) {
      return shifts[std::ranges::lower_bound(others, hit) - others.begin()];
    };
    for (const Burst& burst : bursts_like(weaker, others, sample_count - cut, threshold)) {
      // One that spans a cut is the background of the stronger ones.
      const uint32_t shift = shift_of(burst.first);
      if (shift == shift_of(burst.last))
        bursts.push_back({burst.first + shift, burst.last + shift, burst.hits});
    }
    std::ranges::sort(bursts, {}, &Burst::first);
  }

  // Each is held against the rest of the run, of which the others are no part.
  bursts = joined(bursts, hits);
  auto hits_outside = static_cast<double>(hits.size());
  double outside = sample_count;
  for (const Burst& burst : bursts) {
    hits_outside -= burst.hits;
    outside -= burst.length();
  }
  for (Burst& burst : bursts) {
    burst.score = burst_score(burst.hits, burst.length(), hits_outside + burst.hits,
                              outside + burst.length());
  }
  std::erase_if(bursts, [&](const Burst& burst) {
    return burst.hits < min_burst_hits || burst.score < threshold;
  });
  return bursts;
}

}  // namespace proflens
