#include "query/rows.h"

#include <algorithm>

namespace proflens {

void keep_rows(Profile& profile, RemovedWeight removed, const std::function<bool(RowId)>& keep) {
  const bool has_times = !profile.samples.empty() || !profile.intervals.empty();
  IdVector<RowId, RowId> new_ids(has_times ? profile.rows.size() : 0, no_id<RowId>);
  size_t kept = 0;
  for (const RowId row : profile.rows.ids()) {
    if (keep(row)) {
      const auto target = id_at<RowId>(kept++);
      if (has_times) new_ids[row] = target;
      profile.rows[target] = profile.rows[row];
      for (auto& column : profile.weights) column[target] = column[row];
    } else if (removed == RemovedWeight::stays_in_totals) {
      auto& filtered_out = profile.events[profile.context_of(row).event].filtered_out;
      filtered_out.resize(profile.sample_types.size());
      for (const SampleTypeId sample_type : profile.sample_types.ids()) {
        add_weight(filtered_out[sample_type], profile.weights[sample_type][row]);
      }
    }
  }
  profile.rows.resize(kept);
  for (auto& column : profile.weights) column.resize(kept);
  const auto follow_rows = [&](auto& table) {
    for (auto& entry : table) entry.row = new_ids[entry.row];
    std::erase_if(table, [](const auto& entry) { return entry.row == no_id<RowId>; });
  };
  follow_rows(profile.samples);
  follow_rows(profile.intervals);
}

void drop_from_stacks(Profile& profile, const std::function<bool(LocationId)>& drops) {
  IdVector<LocationId, uint8_t> stays;
  for (const LocationId id : profile.locations.ids()) stays.add(drops(id) ? 0 : 1);
  if (std::ranges::count(stays, 0) == 0) return;
  StackTable stacks;
  IdVector<StackId, StackId> renumbered(profile.stacks.size(), no_id<StackId>);
  std::vector<LocationId> kept;
  for (Row& row : profile.rows) {
    if (renumbered[row.stack] == no_id<StackId>) {
      kept.clear();
      std::ranges::copy_if(profile.stacks[row.stack], std::back_inserter(kept),
                           [&](LocationId id) { return stays[id] != 0; });
      renumbered[row.stack] = stacks.intern(kept);
    }
    row.stack = renumbered[row.stack];
  }
  profile.stacks = std::move(stacks);
}

void drop_callees(Profile& profile, const std::function<bool(FunctionId)>& is_chosen) {
  IdVector<FunctionId, uint8_t> chosen;
  for (const FunctionId id : profile.functions.ids()) chosen.add(is_chosen(id) ? 1 : 0);
  const auto is_in_chosen = [&](LocationId id) {
    return std::ranges::any_of(profile.frames_of(id),
                               [&](const Frame& frame) { return chosen[frame.function] != 0; });
  };
  StackTable stacks;
  IdVector<StackId, StackId> renumbered;
  for (const StackId id : profile.stacks.ids()) {
    const Stack stack = profile.stacks[id];
    const auto outermost = std::find_if(stack.rbegin(), stack.rend(), is_in_chosen);
    renumbered.add(stacks.intern(
        outermost == stack.rend() ? stack : stack.last(outermost - stack.rbegin() + 1)));
  }
  for (Row& row : profile.rows) row.stack = renumbered[row.stack];
  profile.stacks = std::move(stacks);
}

void add_filtered_out(Event& sum, const Event& other) {
  if (!other.filtered_out.empty()) sum.filtered_out.resize(other.filtered_out.size());
  for (const SampleTypeId id : other.filtered_out.ids()) {
    add_weight(sum.filtered_out[id], other.filtered_out[id]);
  }
}

}  // namespace proflens
