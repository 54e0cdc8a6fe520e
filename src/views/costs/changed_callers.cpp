#include <algorithm>
#include <set>

#include "exec/timings.h"
#include "views/costs/changes.h"

namespace proflens {
namespace {

// On each side of a change. Further days would tell little more, and take long to read.
constexpr size_t days_read_for_callers = 7;
constexpr size_t max_changed_callers = 3;
constexpr double min_caller_share = 0.15;

// A changed function's self weight by its caller, before the change and after it.
struct CallerWeights {
  CostChange* change = nullptr;
  const ServicePeriods* periods = nullptr;
  std::array<std::map<CostedFunction, double>, 2> sides;

  // Nothing while it is under way.
  std::optional<size_t> side_of(const std::string& period) const {
    const double part = change->course.at(periods->at(period));
    return part == 0 || part == 1 ? std::optional(static_cast<size_t>(part)) : std::nullopt;
  }
};

void add_nearest_days(const CostHistory& history, const CallerWeights& weights,
                      std::set<int64_t>& days) {
  const CostChange& change = *weights.change;
  std::array<std::set<std::pair<size_t, int64_t>>, 2> by_distance;
  for (const auto& [key, cell] : history.cells) {
    if (key.service != change.service) continue;
    const size_t place = weights.periods->at(key.period);
    const size_t distance =
        std::max(place, change.course.first) - std::min(place, change.course.first);
    if (const auto side = weights.side_of(key.period))
      by_distance[*side].emplace(distance, key.day);
  }
  for (const auto& side : by_distance) {
    size_t taken = 0;
    for (const auto& [distance, day] : side) {
      if (taken++ < days_read_for_callers) days.insert(day);
    }
  }
}

// The first frame that is another function, or no_id.
CostedFunction caller_of(const Profile& tables, Stack stack,
                         const IdVector<FunctionId, CostedFunction>& costed) {
  const CostedFunction leaf = costed[tables.frames_of(stack[0])[0].function];
  for (const LocationId location : stack) {
    for (const Frame& frame : tables.frames_of(location)) {
      if (costed[frame.function] != leaf) return costed[frame.function];
    }
  }
  return no_id<CostedFunction>;
}

void name_callers(const CallerWeights& weights, const CostedFunctions& functions) {
  CostChange& change = *weights.change;
  std::map<std::string_view, double> shares;
  for (size_t side = 0; side < 2; ++side) {
    double total = 0;
    for (const auto& [caller, weight] : weights.sides[side]) total += weight;
    const double cost = side == 0 ? -change.before : change.after;
    for (const auto& [caller, weight] : weights.sides[side]) {
      if (caller != no_id<CostedFunction>)
        shares[functions.name(caller)] += weight / total * cost / change.delta();
    }
  }
  for (const auto& [name, share] : shares) {
    if (share >= min_caller_share)
      change.callers.push_back({std::string(name), std::min(share, 1.0)});
  }
  std::ranges::stable_sort(change.callers, std::greater{}, &ChangedCaller::share);
  if (change.callers.size() > max_changed_callers) change.callers.resize(max_changed_callers);
}

}  // namespace

void find_changed_callers(const ProfileScan& scan, CostHistory& history, size_t count,
                          CostChanges& found) {
  const Pass pass("callers");
  std::vector<CallerWeights> all;
  std::map<std::string, HashMap<CostedFunction, size_t>> wanted;  // by service
  std::set<int64_t> days;
  for (CostChange& change : std::span(found.changes).first(std::min(count, found.changes.size()))) {
    if (change.functions.empty()) continue;
    for (const CostedFunction function : change.functions)
      wanted[change.service][function] = all.size();
    all.push_back({&change, &found.periods.at(change.service)});
    add_nearest_days(history, all.back(), days);
  }
  scan([&](int64_t day) { return days.contains(day); },
       [&](const ScannedBatch& batch) {
         const Profile& tables = batch.tables;
         const IdVector<FunctionId, CostedFunction> costed = history.functions.of_batch(tables);
         for (const ScannedProfile& profile : batch.profiles) {
           const CellKey key = history.keys.of(profile);
           const auto of_service = wanted.find(key.service);
           if (of_service == wanted.end() || !history.cells.contains(key) ||
               !history.counts(profile))
             continue;
           for (const auto& [id, weight] : profile.stacks) {
             const Stack stack = tables.stacks[id];
             if (stack.empty() || weight <= 0) continue;
             const auto change =
                 of_service->second.find(costed[tables.frames_of(stack[0])[0].function]);
             if (change == of_service->second.end()) continue;
             CallerWeights& weights = all[change->second];
             if (const auto side = weights.side_of(key.period))
               weights.sides[*side][caller_of(tables, stack, costed)] += weight;
           }
         }
       });
  for (const CallerWeights& weights : all) name_callers(weights, history.functions);
}

}  // namespace proflens
