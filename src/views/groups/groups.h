// Time by category.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "views/groups/group_rules.h"

namespace proflens {

struct GroupMember {
  std::string symbol;
  std::string module;
  Weight self = 0;
};

struct GroupWeight {
  Weight self = 0;
  Weight inclusive = 0;  // a stack counts once, however many of its frames are in the group
  bool occurs = false;
  std::vector<GroupMember> members;  // those with self weight, heaviest first
};

struct GroupWeights {
  std::string file;
  SampleType sample_type;
  Weight total = 0;
  Weight unlisted = 0;  // of the total: what filters took, or a listing left out
  bool has_inclusive = false;
  IdVector<GroupId, GroupWeight> groups;
  std::vector<GroupMember> unmatched;  // heaviest first; they count in the rules' fallback
  int64_t period = 1;                  // see FlatProfile::period
};

// The group that a rule gives each function; no_id where none does.
using FunctionMatches = IdVector<FunctionId, GroupId>;
FunctionMatches match_functions(const Profile& profile, const GroupRules& rules);
// The function that a stack's self weight counts for. The stack is not empty.
FunctionId charged_function(const Profile& profile, Stack stack, const FunctionMatches& matches,
                            const GroupRules& rules);

GroupWeights weigh_groups(const Profile& profile, const GroupRules& rules, unsigned jobs = 1);
// Never has inclusive weights: those of a group's functions overlap by an unknown amount.
GroupWeights weigh_groups(const FlatProfile& flat_profile, const GroupRules& rules);

// Several inputs added up, without the weight that is in no group.
struct CategoryTotals {
  std::map<GroupId, Weight> weights;  // of the groups that have self weight
  Weight total = 0;
};

// Leaves out the group named `left_out`. Throws unless all inputs count the same thing.
CategoryTotals add_categories(std::span<const GroupWeights> inputs, const GroupRules& rules,
                              std::string_view left_out);

// A group's functions or the unmatched names, lined up across several inputs.
struct AlignedName {
  std::string name;
  std::string module;
  std::vector<Weight> self;  // one for each input
};

// All three put first what has the largest sum of shares.
std::vector<GroupId> rank_groups(std::span<const GroupWeights> inputs);
std::vector<AlignedName> align_members(std::span<const GroupWeights> inputs, GroupId group,
                                       size_t max_names);
std::vector<AlignedName> align_unmatched(std::span<const GroupWeights> inputs, size_t max_names);

}  // namespace proflens
