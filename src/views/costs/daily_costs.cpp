#include "views/costs/daily_costs.h"

#include "exec/timings.h"
#include "views/groups/groups.h"

namespace proflens {
namespace {

// The stacks of a batch's profiles, as parts of the cost of their cells.
std::map<CellKey, std::vector<ScannedStack>> stack_costs(const ScannedBatch& batch,
                                                         const CostHistory& history) {
  const IdVector<StackId, uint8_t> is_idle = idle_stacks(batch.tables);
  std::map<CellKey, std::vector<ScannedStack>> by_cell;
  for (const ScannedProfile& profile : batch.profiles) {
    if (!history.counts(profile)) continue;
    const double factor = counted_quantity(profile.event, profile.sample_type).factor;
    std::vector<ScannedStack>& stacks = by_cell[history.keys.of(profile)];
    for (const auto& [stack, weight] : profile.stacks) {
      if (is_idle[stack] == 0 && weight > 0) stacks.push_back({stack, weight * factor});
    }
  }
  for (auto& [key, stacks] : by_cell) {
    double exposure = 0;
    for (const ProfileCost& profile : history.cells.at(key).profiles)
      exposure += history.unit.exposure_of(profile);
    for (ScannedStack& stack : stacks) stack.weight /= exposure;
  }
  return by_cell;
}

void add_function_costs(const IdVector<CostedFunction, FunctionCost>& costs, DayCosts& day) {
  for (const CostedFunction function : costs.ids()) {
    if (costs[function].inclusive == 0) continue;
    FunctionCost& sum = day.functions[function];
    sum = {sum.self + costs[function].self, sum.inclusive + costs[function].inclusive};
  }
}

}  // namespace

std::map<CellKey, DayCosts> scan_daily_costs(const ProfileScan& scan, CostHistory& history,
                                             const GroupRules& rules) {
  const Pass pass("days");
  std::map<CellKey, DayCosts> days;
  scan(every_day, [&](const ScannedBatch& batch) {
    const Profile& tables = batch.tables;
    const IdVector<FunctionId, CostedFunction> costed = history.functions.of_batch(tables);
    const FunctionMatches matches = match_functions(tables, rules);
    for (const auto& [key, stacks] : stack_costs(batch, history)) {
      DayCosts& day = days[key];
      day.groups.resize(rules.names().size());
      IdVector<CostedFunction, FunctionCost> costs(history.functions.size());
      IdVector<CostedFunction, const ScannedStack*> counted_in(history.functions.size(), nullptr);
      for (const ScannedStack& each : stacks) {
        const Stack stack = tables.stacks[each.stack];
        const GroupId group = matches[charged_function(tables, stack, matches, rules)];
        day.total += each.weight;
        day.groups[group == no_id<GroupId> ? rules.fallback() : group] += each.weight;
        costs[costed[tables.frames_of(stack[0])[0].function]].self += each.weight;
        for (const LocationId location : stack) {
          for (const Frame& frame : tables.frames_of(location)) {
            const CostedFunction function = costed[frame.function];
            if (std::exchange(counted_in[function], &each) != &each)
              costs[function].inclusive += each.weight;
          }
        }
      }
      add_function_costs(costs, day);
    }
  });
  return days;
}

}  // namespace proflens
