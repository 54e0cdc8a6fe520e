#include "views/top/top_waits.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/hash.h"

namespace proflens {

StackWeights weigh_idle_stacks(const Profile& profile, const Waits& waits, TopView& view) {
  StackWeights weights(profile.stacks.size());
  HashSet<int32_t> threads;
  for (const RowId row : profile.rows.ids()) {
    if (!waits.of(row).is_idle) continue;
    add_weight(weights[profile.rows[row].stack], profile.weight_of(row));
    add_weight(view.idle, profile.weight_of(row));
    threads.insert(profile.context_of(row).tid);
  }
  view.idle_threads = threads.size();
  return weights;
}

void add_wait_columns(const FrameView& frames, const Waits& waits, const EntryOfFrame& row_of_frame,
                      TopView& view) {
  const Profile& profile = frames.profile();
  std::map<std::tuple<EntryId, WaitReason, std::string_view, std::string_view>, Weight> wakers;
  for (const RowId row : profile.rows.ids()) {
    const Stack stack = profile.stack_of(row);
    std::optional<EntryId> leaf;
    frames.for_each(stack.first(std::min<size_t>(stack.size(), 1)),
                    [&](FrameId frame) { leaf = leaf.value_or(row_of_frame[frame]); });
    const EntryId entry = leaf.value_or(no_id<EntryId>);
    if (entry == no_id<EntryId>) continue;
    const WaitFacts& wait = waits.of(row);
    TopWaits& sums = view.rows[index_of(entry)].waits;
    add_weight(sums.by_reason[index_of(wait.reason)], profile.weight_of(row));
    add_weight(sums.idle, wait.is_idle ? profile.weight_of(row) : 0);
    if (wait.waker == StringId{} || wait.is_idle) continue;
    add_weight(wakers[{entry, wait.reason, profile.strings[wait.waker],
                       profile.strings[wait.waker_function]}],
               profile.weight_of(row));
  }
  for (const auto& [key, weight] : wakers) {
    const auto& [entry, reason, thread, function] = key;
    view.rows[index_of(entry)].waits.wakers.push_back(
        {reason, std::string(thread), std::string(function), weight});
  }
  for (TopRow& row : view.rows)
    std::ranges::stable_sort(row.waits.wakers, std::greater{}, &TopWaker::weight);
}

}  // namespace proflens
