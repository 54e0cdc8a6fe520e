#include "views/groups/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "query/frame_weights.h"
#include "query/summarize.h"

namespace proflens {
namespace {

class GroupCounts {
 public:
  explicit GroupCounts(const GroupRules& rules) : rules_(rules), members_(rules.names().size()) {}

  // `match` is no_id for a function that no rule matches.
  void add(const GroupSubject& subject, GroupId match, Weight self) {
    if (self == 0) return;
    if (match == no_id<GroupId>) add_weight(unmatched_[rules_.unmatched_name(subject)], self);
    auto& members = members_[match == no_id<GroupId> ? rules_.fallback() : match];
    add_weight(members[{subject.symbol, subject.module}], self);
  }

  GroupWeights finish(std::string file, SampleType sample_type, Weight total) const {
    GroupWeights result{std::move(file), std::move(sample_type), total, total};
    for (const auto& members : members_) {
      GroupWeight group{.occurs = !members.empty()};
      group.members.reserve(members.size());
      for (const auto& [key, self] : members) {
        group.members.push_back({std::string(key.first), std::string(key.second), self});
        add_weight(group.self, self);
      }
      std::ranges::stable_sort(group.members, std::greater(), &GroupMember::self);
      add_weight(result.unlisted, multiply_weight(group.self, -1));
      result.groups.add(std::move(group));
    }
    result.unmatched.reserve(unmatched_.size());
    for (const auto& [name, self] : unmatched_) {
      result.unmatched.push_back({.symbol = std::string(name), .self = self});
    }
    std::ranges::stable_sort(result.unmatched, std::greater(), &GroupMember::self);
    return result;
  }

 private:
  const GroupRules& rules_;
  IdVector<GroupId, std::map<std::pair<std::string_view, std::string_view>, Weight>> members_;
  std::map<std::string_view, Weight> unmatched_;
};

// `names_in(input)` lists an input's names. They are ranked first, so that only those that are
// shown get a weight for every input.
template <class NamesIn>
std::vector<AlignedName> align_names(std::span<const GroupWeights> inputs, size_t max_names,
                                     const NamesIn& names_in) {
  struct Rank {
    double share = 0;
    AlignedName* shown = nullptr;
  };
  using Ranks = std::map<std::pair<std::string_view, std::string_view>, Rank>;
  Ranks ranks;
  for (const GroupWeights& input : inputs) {
    for (const GroupMember& member : names_in(input)) {
      ranks[{member.symbol, member.module}].share += std::abs(percent_of(member.self, input.total));
    }
  }
  std::vector<typename Ranks::value_type*> order;
  order.reserve(ranks.size());
  for (auto& entry : ranks) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(), [](auto* entry) { return entry->second.share; });

  std::vector<AlignedName> aligned(std::min(max_names, order.size()));
  for (size_t at = 0; at < aligned.size(); ++at) {
    auto& [key, rank] = *order[at];
    aligned[at] = {std::string(key.first), std::string(key.second),
                   std::vector<Weight>(inputs.size())};
    rank.shown = &aligned[at];
  }
  for (size_t at = 0; at < inputs.size(); ++at) {
    for (const GroupMember& member : names_in(inputs[at])) {
      AlignedName* shown = ranks.at({member.symbol, member.module}).shown;
      if (shown != nullptr) shown->self[at] = member.self;
    }
  }
  return aligned;
}

}  // namespace

FunctionMatches match_functions(const Profile& profile, const GroupRules& rules) {
  const GroupSubjects subjects(profile);
  FunctionMatches matches;
  for (const FunctionId id : profile.functions.ids()) matches.add(rules.match(subjects.of(id)));
  return matches;
}

FunctionId charged_function(const Profile& profile, Stack stack, const FunctionMatches& matches,
                            const GroupRules& rules) {
  for (const LocationId location : rules.charges_callers() ? stack : Stack()) {
    for (const Frame& frame : profile.frames_of(location)) {
      if (matches[frame.function] != no_id<GroupId>) return frame.function;
    }
  }
  return profile.frames_of(stack.front()).front().function;
}

GroupWeights weigh_groups(const Profile& profile, const GroupRules& rules, unsigned jobs) {
  const GroupSubjects subjects(profile);
  const FunctionMatches matches = match_functions(profile, rules);
  const StackWeights stack_weights = weigh_stacks(profile);
  IdVector<FunctionId, Weight> self(profile.functions.size());
  GroupCounts counts(rules);
  Weight without_frames = 0;
  for (const StackId id : profile.stacks.ids()) {
    const Stack stack = profile.stacks[id];
    if (stack.empty()) {
      add_weight(without_frames, stack_weights[id]);
      counts.add({.symbol = "[unknown]"}, no_id<GroupId>, stack_weights[id]);
    } else {
      add_weight(self[charged_function(profile, stack, matches, rules)], stack_weights[id]);
    }
  }
  for (const FunctionId id : self.ids()) counts.add(subjects.of(id), matches[id], self[id]);
  GroupWeights result = counts.finish(profile.metadata.file, shown_sample_type(profile),
                                      profile.total(profile.sample_type));
  result.has_inclusive = profile.metadata.has_stacks;
  if (!result.has_inclusive) return result;

  const FrameView frames(profile);
  const EntryOfFrame group_of_frame = frames.map(no_id<EntryId>, [&](FrameId id) {
    const GroupId match = matches[frames[id].function];
    return id_at<EntryId>(index_of(match == no_id<GroupId> ? rules.fallback() : match));
  });
  const auto weights =
      weigh_entries(frames, stack_weights, group_of_frame, result.groups.size(), jobs);
  for (const GroupId id : result.groups.ids()) {
    GroupWeight& group = result.groups[id];
    const EntryWeight& weight = weights[id_at<EntryId>(index_of(id))];
    group.inclusive = weight.inclusive;
    if (id == rules.fallback()) add_weight(group.inclusive, without_frames);
    group.occurs |= weight.reached;
  }
  return result;
}

GroupWeights weigh_groups(const FlatProfile& flat_profile, const GroupRules& rules) {
  if (!flat_profile.has_self) {
    throw Error::in_file(
        flat_profile.file,
        fmt::format("groups add up self weights, which this {} input lacks", flat_profile.format));
  }
  if (rules.charges_callers()) {
    throw Error::in_file(
        flat_profile.file,
        fmt::format("this {} input has no stacks, so no callers to charge", flat_profile.format));
  }
  GroupCounts counts(rules);
  const GroupSubjects subjects(flat_profile);
  Weight listed = 0;
  for (const FlatEntry& entry : flat_profile.entries) {
    const GroupSubject subject = subjects.of(entry);
    counts.add(subject, rules.match(subject), entry.self);
    add_weight(listed, entry.self);
  }
  // Rounded figures can add up to more than the total that a listing states.
  GroupWeights result = counts.finish(flat_profile.file, flat_profile.sample_type,
                                      std::max(flat_profile.total, listed));
  result.period = flat_profile.period;
  return result;
}

CategoryTotals add_categories(std::span<const GroupWeights> inputs, const GroupRules& rules,
                              std::string_view left_out) {
  CategoryTotals totals;
  for (const GroupWeights& input : inputs) {
    if (input.sample_type != inputs.front().sample_type) {
      throw Error::in_file(input.file,
                           fmt::format("cannot add its {} to the {} of {}", input.sample_type.name,
                                       inputs.front().sample_type.name, inputs.front().file));
    }
    for (const GroupId id : input.groups.ids()) {
      if (input.groups[id].members.empty() || rules.names()[id] == left_out) continue;
      const Weight weight = multiply_weight(input.groups[id].self, input.period);
      add_weight(totals.weights[id], weight);
      add_weight(totals.total, weight);
    }
  }
  return totals;
}

std::vector<GroupId> rank_groups(std::span<const GroupWeights> inputs) {
  std::map<GroupId, std::pair<double, double>> shares;
  for (const GroupWeights& input : inputs) {
    for (const GroupId id : input.groups.ids()) {
      if (!input.groups[id].occurs) continue;
      shares[id].first += std::abs(percent_of(input.groups[id].self, input.total));
      shares[id].second += std::abs(percent_of(input.groups[id].inclusive, input.total));
    }
  }
  std::vector<GroupId> ranked;
  ranked.reserve(shares.size());
  for (const auto& entry : shares) ranked.push_back(entry.first);
  std::ranges::stable_sort(ranked, std::greater(), [&](GroupId id) { return shares.at(id); });
  return ranked;
}

std::vector<AlignedName> align_members(std::span<const GroupWeights> inputs, GroupId group,
                                       size_t max_names) {
  return align_names(inputs, max_names, [&](const GroupWeights& input) {
    return std::span(input.groups[group].members);
  });
}

std::vector<AlignedName> align_unmatched(std::span<const GroupWeights> inputs, size_t max_names) {
  return align_names(inputs, max_names,
                     [](const GroupWeights& input) { return std::span(input.unmatched); });
}

}  // namespace proflens
