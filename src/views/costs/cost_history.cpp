#include "views/costs/cost_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "exec/timings.h"
#include "views/costs/label_values.h"

namespace proflens {
namespace {

size_t profiles_in(const std::map<CellKey, CostCell>& cells) {
  size_t count = 0;
  for (const auto& [key, cell] : cells) count += cell.profiles.size();
  return count;
}

}  // namespace

CostUnit cost_unit(const SampleType& counted, bool has_durations) {
  if (!has_durations) return {counted, " a profile"};
  if (!is_cpu_time(counted)) return {counted, " a second", true};
  return {{"cpu", std::string(cores_unit)}, "", true, 1e-9};
}

void CostHistoryBuilder::add(const ScannedBatch& batch) {
  const Profile& tables = batch.tables;
  const IdVector<FunctionId, CostedFunction> costed = history_.functions.of_batch(tables);
  const IdVector<StackId, uint8_t> is_idle = idle_stacks(tables);
  IdVector<StackId, CostedFunction> leaves;
  for (const StackId id : tables.stacks.ids()) {
    leaves.add(is_idle[id] != 0 ? no_id<CostedFunction>
                                : costed[tables.frames_of(tables.stacks[id][0])[0].function]);
  }
  IdVector<CostedFunction, double> weights(history_.functions.size());
  std::vector<CostedFunction> sampled;
  for (const ScannedProfile& profile : batch.profiles) {
    const CountedQuantity quantity = counted_quantity(profile.event, profile.sample_type);
    double total = 0;
    for (const auto& [stack, weight] : profile.stacks) {
      if (leaves[stack] == no_id<CostedFunction> || weight <= 0) continue;
      if (weights[leaves[stack]] == 0) sampled.push_back(leaves[stack]);
      weights[leaves[stack]] += weight * quantity.factor;
      total += weight * quantity.factor;
    }
    CostCell& sums = cell(quantity.sample_type, history_.keys.of(profile));
    sums.profiles.push_back({.total = total,
                             .scale = profile.scale,
                             .seconds = profile.seconds,
                             .samples = total > 0 ? total / quantity.factor / profile.step : 0});
    for (const CostedFunction function : sampled) {
      const double weight = std::exchange(weights[function], 0);
      ShareSums& share = sums.functions[function];
      share = {share.weight + weight, share.squares + (weight * weight),
               share.products + (weight * total)};
    }
    sampled.clear();
  }
}

CostHistory CostHistoryBuilder::finish(Diagnostics& diagnostics) && {
  const auto most = std::ranges::max_element(
      cells_, {}, [](const auto& entry) { return profiles_in(entry.second); });
  if (most == cells_.end()) throw Error("there are no profiles");
  for (const auto& [counted, cells] : cells_) {
    if (counted == most->first) continue;
    diagnostics.note(
        fmt::format("left out {} profiles that count {} and not {}; choose them with {}",
                    profiles_in(cells), counted.first, most->first.first, Option::event));
  }
  history_.counted = {most->first.first, most->first.second};
  history_.cells = std::move(most->second);
  size_t untimed = 0;
  for (const auto& [key, cell] : history_.cells)
    untimed += std::ranges::count(cell.profiles, 0.0, &ProfileCost::seconds);
  if (untimed > 0 && untimed < profiles_in(history_.cells)) {
    diagnostics.warn(fmt::format(
        "no duration is known for {} of the profiles, so all are taken to be equally long; "
        "`fleet relabel` can give one",
        untimed));
  }
  history_.unit = cost_unit(history_.counted, untimed == 0);
  return std::move(history_);
}

CostHistory scan_cost_history(const ProfileScan& scan, HistoryKeys keys, Diagnostics& diagnostics) {
  const Pass pass("sum");
  CostHistoryBuilder builder(std::move(keys));
  scan(every_day, [&](const ScannedBatch& batch) { builder.add(batch); });
  return std::move(builder).finish(diagnostics);
}

}  // namespace proflens
