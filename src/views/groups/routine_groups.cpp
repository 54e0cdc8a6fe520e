#include "views/groups/routine_groups.h"

#include <algorithm>
#include <functional>

namespace proflens {
namespace {

RoutineGroups rank_routine_groups(const PathProfile& paths, const GroupRules& rules,
                                  const std::function<GroupSubject(FunctionId)>& subject_of) {
  IdVector<RoutineId, GroupId> group_of(paths.routines.size(), rules.fallback());
  IdVector<GroupId, uint8_t> occurs(rules.names().size());
  for (const FunctionId function : paths.routine_of.ids()) {
    occurs[group_of[paths.routine_of[function]] = rules.group_of(subject_of(function))] = 1;
  }
  IdVector<GroupId, Weight> self(rules.names().size());
  for (const PathSample& sample : paths.series[0].samples) {
    self[group_of[paths.tree.routine[sample.path]]] += sample.weight;
  }
  std::vector<GroupId> ranked;
  for (const GroupId group : self.ids()) {
    if (occurs[group] != 0 && group != rules.fallback()) ranked.push_back(group);
  }
  std::ranges::stable_sort(ranked, {}, [&](GroupId group) { return -self[group]; });
  ranked.push_back(rules.fallback());

  RoutineGroups groups;
  IdVector<GroupId, uint32_t> rank(self.size());
  for (const GroupId group : ranked) {
    rank[group] = static_cast<uint32_t>(groups.names.size());
    groups.names.push_back(rules.names()[group]);
  }
  for (const GroupId group : group_of) groups.of.add(rank[group]);
  return groups;
}

}  // namespace

RoutineGroups group_routines(const PathProfile& paths, const Profile& profile,
                             const GroupRules& rules) {
  const GroupSubjects subjects(profile);
  return rank_routine_groups(paths, rules, [&](FunctionId id) { return subjects.of(id); });
}

RoutineGroups group_routines(const PathProfile& paths, const FlatProfile& flat_profile,
                             const GroupRules& rules) {
  const GroupSubjects subjects(flat_profile);
  return rank_routine_groups(paths, rules, [&](FunctionId id) {
    return subjects.of(flat_profile.entries[id_at<EntryId>(index_of(id))]);
  });
}

}  // namespace proflens
