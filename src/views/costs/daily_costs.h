// What each service, group and function cost on each day: the figures of `fleet html`.
#pragma once

#include "views/costs/cost_history.h"
#include "views/groups/group_rules.h"

namespace proflens {

struct FunctionCost {
  double self = 0;
  double inclusive = 0;
};

// In CostHistory::unit.
struct DayCosts {
  double total = 0;
  IdVector<GroupId, double> groups;
  HashMap<CostedFunction, FunctionCost> functions;
};

// Of the history's cells, which are by day.
std::map<CellKey, DayCosts> scan_daily_costs(const ProfileScan& scan, CostHistory& history,
                                             const GroupRules& rules);

}  // namespace proflens
