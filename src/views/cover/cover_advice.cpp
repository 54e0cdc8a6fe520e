#include "views/cover/cover_advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/function_label.h"

namespace proflens {
namespace {

constexpr size_t max_named_shares = 3;
constexpr double min_named_share = 0.1;
constexpr size_t max_benchmarks_named = 12;
constexpr ptrdiff_t missed_name_room = 50;

void keep_heaviest(std::vector<NamedShare>& shares) {
  std::ranges::stable_sort(shares, std::greater{}, &NamedShare::share);
  std::erase_if(shares, [](const NamedShare& each) { return each.share < min_named_share; });
  if (shares.size() > max_named_shares) shares.resize(max_named_shares);
}

// The fleet's function for each of another flat profile's, or no_id.
EntryId in_fleet(const KeyedFlatProfile& fleet, const FlatProfile& other, const FlatEntry& entry) {
  const StringPool& strings = fleet.flat_profile().strings;
  const auto name = strings.find(other.strings[entry.name]);
  const auto file = strings.find(other.strings[entry.file]);
  return name && file ? fleet.index().find(*name, *file) : no_id<EntryId>;
}

void add_callers(const KeyedFlatProfile& fleet, const FlatProfile& calls,
                 const HashMap<EntryId, size_t>& places, std::vector<MissedFunction>& missed) {
  HashSet<StringId> names;
  for (const MissedFunction& function : missed) {
    if (const auto name = calls.strings.find(function.name)) names.insert(*name);
  }
  for (const FlatCall& call : calls.calls) {
    if (!names.contains(calls.entries[call.callee].name)) continue;
    const EntryId callee = in_fleet(fleet, calls, calls.entries[call.callee]);
    const auto place = places.find(callee);
    if (place == places.end()) continue;
    const double share =
        static_cast<double>(call.weight) /
        static_cast<double>(std::max<Weight>(fleet.weight(callee, WeightKind::inclusive), 1));
    missed[place->second].callers.push_back(
        {std::string(calls.strings[calls.entries[call.caller].name]), std::min(share, 1.0)});
  }
}

SliceCoverage cover_slice(const Coverage& coverage, const HashMap<EntryId, double>& shares) {
  SliceCoverage slice;
  HashMap<EntryId, double> largest;
  for (size_t at = 0; at < coverage.benchmarks.size(); ++at) {
    double overlap = 0;
    for (const FleetLink& link : coverage.benchmarks[at].match.links) {
      const auto share = shares.find(link.function);
      if (share == shares.end()) continue;
      const double common = std::min(share->second, link.credit);
      overlap += common;
      double& best = largest[link.function];
      slice.overlap += std::max(common - best, 0.0);
      best = std::max(best, common);
    }
    if (overlap <= slice.best_overlap) continue;
    slice.best = at;
    slice.best_overlap = overlap;
  }
  return slice;
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string shares_text(const std::vector<NamedShare>& shares, QuoteName quote) {
  std::vector<std::string> parts;
  for (const auto& [name, share] : shares) {
    parts.push_back(quote(name_within(name, missed_name_room)));
    if (share < 0.995) parts.back() += fmt::format(" ({:.0f}%)", 100 * share);
  }
  return listed_in_words(parts);
}

std::string keep_sentence(const Coverage& coverage, QuoteName quote) {
  const std::vector<size_t>& members = coverage.kept.members;
  const std::string names = first_few_in_words(members, max_benchmarks_named, [&](size_t member) {
    return quote(coverage.benchmarks[member].match.name);
  });
  if (members.size() == coverage.benchmarks.size())
    return fmt::format("Keep all of them: {}.", names);
  return fmt::format("Keep {} of the {}, which represent{} {}: {}.", members.size(),
                     coverage.benchmarks.size(), members.size() == 1 ? "s" : "",
                     percent_text(coverage.kept.whole.overlap), names);
}

std::string blend_sentence(const Coverage& coverage, const Blend& blend, QuoteName quote) {
  std::vector<size_t> members = coverage.kept.members;
  std::ranges::stable_sort(members, std::greater{},
                           [&](size_t member) { return blend.weights[member]; });
  std::erase_if(members, [&](size_t member) { return blend.weights[member] < 0.0005; });
  const auto part_of = [&](size_t member) {
    return fmt::format("{} {}", percent_text(blend.weights[member]),
                       quote(coverage.benchmarks[member].match.name));
  };
  if (members.size() == 1) {
    return fmt::format("For one score, or one training run, no blend beats {} alone, at {}.",
                       quote(coverage.benchmarks[members[0]].match.name),
                       percent_text(blend.overlap));
  }
  return fmt::format(
      "For one score, or one training run, blend their time as {}. That blend represents {}.",
      first_few_in_words(members, max_benchmarks_named, part_of), percent_text(blend.overlap));
}

}  // namespace

CoverAdvice advise_on_coverage(const Coverage& coverage, const FleetMatcher& matcher,
                               const FleetDetail& detail, std::optional<double> fail_below) {
  const KeyedFlatProfile& fleet = matcher.fleet();
  CoverAdvice advice{.label = detail.label,
                     .fail_below = fail_below,
                     .gated_overlap = coverage.blend
                                          ? coverage.blend->overlap
                                          : coverage.selected.value_or(coverage.all).whole.overlap};
  HashMap<EntryId, size_t> places;
  for (const EntryId id : coverage.missed) {
    places[id] = advice.missed.size();
    advice.missed.push_back(
        {std::string(fleet.name(id)), std::string(fleet.file(id)), matcher.share_of(id)});
  }
  add_callers(fleet, detail.pairs ? *detail.pairs : fleet.flat_profile(), places, advice.missed);

  double all_slices = 0;
  for (const FleetSlice& slice : detail.slices)
    all_slices += static_cast<double>(slice.functions.total);
  for (const auto& [value, functions] : detail.slices) {
    HashMap<EntryId, double> shares;
    for (const FlatEntry& entry : functions.entries) {
      const EntryId id = entry.self > 0 ? in_fleet(fleet, functions, entry) : no_id<EntryId>;
      if (id == no_id<EntryId>) continue;
      shares[id] += static_cast<double>(entry.self) / static_cast<double>(functions.total);
      if (const auto place = places.find(id); place != places.end()) {
        advice.missed[place->second].slices.push_back(
            {value, static_cast<double>(entry.self) /
                        static_cast<double>(fleet.weight(id, WeightKind::self))});
      }
    }
    if (coverage.weight != WeightKind::self) continue;
    SliceCoverage& slice = advice.slices.emplace_back(cover_slice(coverage, shares));
    slice.value = value;
    slice.share = static_cast<double>(functions.total) / all_slices;
  }
  for (MissedFunction& function : advice.missed) {
    keep_heaviest(function.callers);
    keep_heaviest(function.slices);
  }
  return advice;
}

std::vector<std::string> advice_sentences(const Coverage& coverage, const CoverAdvice& advice,
                                          QuoteName quote) {
  const size_t count = coverage.benchmarks.size();
  std::vector<std::string> sentences{fmt::format(
      "{} {} of the fleet.",
      count == 1 ? "The benchmark represents" : fmt::format("The {} benchmarks represent", count),
      percent_text(coverage.all.whole.overlap))};
  if (advice.fail_below) {
    const char* subject = coverage.selected ? "the selection" : "the overlap";
    sentences[0].insert(
        0, fmt::format("Gate {}: {} {} {:.2f}%, and {:g}% is required. ",
                       advice.fails() ? "failed" : "passed", coverage.blend ? "the blend" : subject,
                       coverage.blend || coverage.selected ? "represents" : "is",
                       100 * advice.gated_overlap, 100 * *advice.fail_below));
  }
  if (count > 1 && !coverage.kept.members.empty())
    sentences.push_back(keep_sentence(coverage, quote));
  if (coverage.kept_blend && coverage.kept.members.size() > 1)
    sentences.push_back(blend_sentence(coverage, *coverage.kept_blend, quote));
  return sentences;
}

std::string missed_sentence(const MissedFunction& function, QuoteName quote) {
  std::string text = fmt::format("{:.2f}% {}", 100 * function.share,
                                 quote(name_within(function.name, missed_name_room)));
  if (!function.slices.empty()) text += " in " + shares_text(function.slices, quote);
  if (!function.callers.empty()) text += ", called from " + shares_text(function.callers, quote);
  return text;
}

}  // namespace proflens
