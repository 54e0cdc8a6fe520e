#include "views/groups/function_groups.h"

#include <algorithm>
#include <functional>

namespace proflens {
namespace {

FunctionGroups rank_function_groups(const PathProfile& paths, const GroupRules& rules,
                                    const std::function<GroupSubject(FunctionId)>& subject_of) {
  IdVector<FunctionKeyId, GroupId> group_of(paths.function_keys.size(), rules.fallback());
  IdVector<GroupId, uint8_t> occurs(rules.names().size());
  for (const FunctionId function : paths.key_of_function.ids()) {
    occurs[group_of[paths.key_of_function[function]] = rules.group_of(subject_of(function))] = 1;
  }
  IdVector<GroupId, Weight> self(rules.names().size());
  for (const PathSample& sample : paths.series[0].samples) {
    self[group_of[paths.tree.function_key[sample.path]]] += sample.weight;
  }
  std::vector<GroupId> ranked;
  for (const GroupId group : self.ids()) {
    if (occurs[group] != 0 && group != rules.fallback()) ranked.push_back(group);
  }
  std::ranges::stable_sort(ranked, {}, [&](GroupId group) { return -self[group]; });
  ranked.push_back(rules.fallback());

  FunctionGroups groups;
  IdVector<GroupId, uint32_t> rank(self.size());
  for (const GroupId group : ranked) {
    rank[group] = static_cast<uint32_t>(groups.names.size());
    groups.names.push_back(rules.names()[group]);
  }
  for (const GroupId group : group_of) groups.of.add(rank[group]);
  return groups;
}

}  // namespace

FunctionGroups group_functions(const PathProfile& paths, const Profile& profile,
                               const GroupRules& rules) {
  const GroupSubjects subjects(profile);
  return rank_function_groups(paths, rules, [&](FunctionId id) { return subjects.of(id); });
}

FunctionGroups group_functions(const PathProfile& paths, const FlatProfile& flat_profile,
                               const GroupRules& rules) {
  const GroupSubjects subjects(flat_profile);
  return rank_function_groups(paths, rules, [&](FunctionId id) {
    return subjects.of(flat_profile.entries[id_at<EntryId>(index_of(id))]);
  });
}

}  // namespace proflens
